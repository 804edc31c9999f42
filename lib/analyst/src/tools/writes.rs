//! The tools that change something lasting, and so always wait for a person's approval.

use std::fs;
use std::path::Path;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use till_agent::{Effect, Span, Tool, ToolError, ToolOutput};
use till_retail::{Dataset, Unit};

use super::query::{Batch, blocking};
use super::{EXPORT, REMEMBER};
use crate::rules::Preference;
use crate::{Home, export};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Memo {
    text: String,
}

/// Their output is a sentence for the user.
pub(crate) fn writing(home: &Home, dataset: &Dataset) -> [Tool; 2] {
    [export_csv(home.clone(), dataset.clone()), remember(home.clone(), dataset.clone())]
}

/// It takes no path: files are named after the run, so no call can write elsewhere or over an earlier one.
fn export_csv(home: Home, dataset: Dataset) -> Tool {
    let checked = dataset.clone();
    Tool::new(EXPORT, "Saves each query's table as a CSV file.", move |batch: Batch, span: Span| {
        let (folder, dataset) = (export::folder(&home), dataset.clone());
        blocking(move || {
            let folder =
                folder.ok_or_else(|| ToolError::new("this home is in memory only and keeps no files"))?;
            save(&batch, &dataset, &folder, &span.run_id().to_string())
        })
    })
    .effect(Effect::Write)
    .validate(move |batch: &Batch| match batch.queries.is_empty() {
        true => Err(ToolError::new("there is no query to export")),
        false => batch.validate(&checked),
    })
}

fn save(batch: &Batch, dataset: &Dataset, folder: &Path, stem: &str) -> Result<ToolOutput, ToolError> {
    let (mut sentences, mut names) = (Vec::new(), Vec::new());
    for (number, query) in (1..).zip(&batch.queries) {
        let table = dataset.query(query).map_err(|error| ToolError::new(error.to_string()))?;
        let name = format!("{stem}-q{number}.csv");
        let path = folder.join(&name);
        fs::create_dir_all(folder)
            .and_then(|()| fs::write(&path, export::csv(&table)))
            .map_err(|error| ToolError::new(format!("cannot write {}: {error}", path.display())))?;
        let count = table.rows.len();
        let rows =
            format!("{} {}", Unit::Count.format(count as f64, None), if count == 1 { "row" } else { "rows" });
        sentences.push(format!("Saved \"{}\" ({rows}) to {}", table.reading, path.display()));
        names.push(name);
    }
    Ok(ToolOutput::text(sentences.join("\n")).with_data(json!(names)))
}

fn remember(home: Home, dataset: Dataset) -> Tool {
    Tool::new(REMEMBER, "Keeps a fact or a default for later conversations.", move |memo: Memo, _| {
        let (home, dataset) = (home.clone(), dataset.clone());
        blocking(move || {
            let fact =
                home.remember(&memo.text, &dataset).map_err(|error| ToolError::new(error.to_string()))?;
            let effect = match Preference::read(&fact.text, &dataset) {
                Some(preference) => format!("From now on it is a default: {}.", preference.describe()),
                None => "Language models will see it where it bears on a question. The rule reader does not \
                         take it for a default."
                    .to_owned(),
            };
            let (text, id) = (&fact.text, &fact.id);
            Ok(ToolOutput::text(format!("Remembered \"{text}\". {effect} To undo: till memory forget {id}")))
        })
    })
    .effect(Effect::Write)
}
