//! Turning a past run into a golden case.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::json;
use till_agent::{RunFilter, RunId, TraceStore};
use till_retail::store::Store;
use till_retail::{Cell, Dataset, Role};

use super::golden::saved_folder;
use super::{Case, DataStamp, EvalError, Expect, GoldenSet, Prompt};
use crate::receipts::ResultTable;
use crate::{Answer, Home, Outcome, Reader};

/// The most earlier turns of a conversation that a case repeats.
const EARLIER_TURNS: usize = 20;

/// A case that [`save_case`] wrote, or found already there.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SavedCase {
    /// The name of its golden set.
    pub set: String,
    /// That set's file.
    pub path: PathBuf,
    /// The case.
    pub case: Case,
}

/// Appends a finished run, with the turns before it, to `file` or else to the home's set for the run's data.
///
/// The case expects what the run gave, unless `expect` says otherwise. A blocked or failed run becomes a case
/// that expects any answer. This blocks.
pub fn save_case(
    home: &Home,
    run: &str,
    expect: Option<Expect>,
    file: Option<&Path>,
) -> Result<SavedCase, EvalError> {
    let refuse = |reason: String| EvalError::Unsavable { run: run.to_owned(), reason };
    let ((root, traces), folder) = (home.path().zip(home.traces()).zip(saved_folder(home)))
        .ok_or_else(|| refuse("this home keeps no history".into()))?;
    let (answer, turns) = conversation(traces, run).map_err(refuse)?;
    let data = Store::open(root.join("data"))
        .load(&answer.dataset.name)
        .map_err(|error| refuse(error.to_string()))?;
    if !answer.tables.iter().all(|table| is_reproduced(table, &data)) {
        return Err(refuse(format!(
            "the data set {} has changed since; ask the question again",
            data.name()
        )));
    }
    let mut case = case_of(&answer, turns, expect);
    case.data = Some(DataStamp::of(&data));
    // The fingerprint keeps the cases of data that was imported again apart from the earlier ones.
    let own_set = || folder.join(format!("saved-{}-{:.6}.jsonl", data.name(), data.info().fingerprint));
    let path = file.map_or_else(own_set, Path::to_owned);
    let set = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    Ok(SavedCase { case: append(&path, &set, case, &data)?, set, path })
}

fn conversation(traces: &TraceStore, run: &str) -> Result<(Answer, Vec<Prompt>), String> {
    let answer_of = |id: &RunId| {
        traces.events(id).map(|events| Answer::from_events(&events)).map_err(|error| error.to_string())
    };
    let id = run.parse::<RunId>().map_err(|error| error.to_string())?;
    let answer = answer_of(&id)?.ok_or("it is not a question that has finished")?;
    let mut turns = vec![prompt(&answer).ok_or("it has no question or query that a case could ask again")?];
    if let Some(session) = &answer.session {
        let started = traces.summary(&id).map_err(|error| error.to_string())?.started;
        let filter = RunFilter::newest(1000).in_session(session);
        let mut earlier = traces.list(&filter).map_err(|error| error.to_string())?.runs;
        earlier.retain(|other| other.started < started);
        earlier.sort_by_key(|other| other.started);
        for other in earlier.iter().rev().take(EARLIER_TURNS) {
            turns.extend(
                answer_of(&other.id)?
                    .filter(|other| other.dataset == answer.dataset)
                    .as_ref()
                    .and_then(prompt),
            );
        }
        turns.reverse();
    }
    Ok((answer, turns))
}

fn prompt(answer: &Answer) -> Option<Prompt> {
    match answer.answered_by.kind {
        Reader::Query => answer.tables.first().map(|table| Prompt::Query(Box::new(table.query.clone()))),
        Reader::Analysis => None,
        _ => Some(Prompt::Question(answer.question.clone())),
    }
}

/// The table may have been cut at the row limit. A derived table has no query to run.
fn is_reproduced(table: &ResultTable, data: &Dataset) -> bool {
    table.is_derived()
        || data
            .query(&table.query)
            .is_ok_and(|again| again.no_data == table.no_data && again.rows.starts_with(&table.rows))
}

fn case_of(answer: &Answer, turns: Vec<Prompt>, expect: Option<Expect>) -> Case {
    let expect = expect.unwrap_or(match answer.outcome {
        Outcome::NoData => Expect::NoData,
        Outcome::Clarify => Expect::Clarify,
        Outcome::Declined => Expect::Decline,
        Outcome::Answered | Outcome::Blocked | Outcome::Failed => Expect::Answer,
    });
    let mut case = Case::new(format!("run-{}", answer.run_id), "saved".into(), turns, expect);
    case.run = Some(answer.run_id.clone());
    if expect == Expect::Answer && answer.outcome == Outcome::Answered {
        case.ordered = matches!(&answer.tables[..], [only] if only.rows.len() > 1 && only.sides.is_empty());
        case.rows = Some(answer.tables.iter().flat_map(keys_and_figures).collect());
        if answer.tables.is_empty() {
            case.cites = answer.citations.iter().take(1).map(|citation| citation.id.clone()).collect();
        }
    }
    case
}

/// Names and labels are left out, since a right answer may word them differently.
fn keys_and_figures(table: &ResultTable) -> impl Iterator<Item = Vec<Cell>> {
    table.rows.iter().map(|row| {
        let cells = table
            .columns
            .iter()
            .zip(row)
            .filter(|(column, _)| !matches!(column.role, Role::Name | Role::Side));
        cells.map(|(_, cell)| cell.clone()).collect()
    })
}

/// Gives the case as the file has it, so that saving a run twice changes nothing.
fn append(path: &Path, name: &str, case: Case, data: &Dataset) -> Result<Case, EvalError> {
    let open = || {
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        let mut file = File::options().read(true).append(true).create(true).open(path)?;
        file.lock()?;
        let mut text = String::new();
        file.read_to_string(&mut text)?;
        Ok((file, text))
    };
    let (mut file, text) = open().map_err(EvalError::io(path))?;
    if !text.trim().is_empty() {
        let set = GoldenSet::parse(name, &text)?;
        set.check(data)?;
        if let Some(known) = set.cases.into_iter().find(|known| known.id == case.id) {
            return Ok(known);
        }
    }
    let separator = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
    file.write_all(format!("{separator}{}\n", json!(case)).as_bytes()).map_err(EvalError::io(path))?;
    Ok(case)
}
