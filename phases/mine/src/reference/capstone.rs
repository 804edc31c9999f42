//! The capstone: the pipeline that joins the phases, and then an agent for a second domain.
//!
//! Each task is described in `src/yours/capstone.rs`.

use crate::kit::*;

/// The lowest score at which the glossary is taken to cover a question.
pub const FLOOR: f64 = 0.6;

pub fn pipeline(parts: &Parts, team: &Team, question: &str) -> Result<String, Stop> {
    let sources: Vec<_> =
        parts.search(&team.glossary, question, FLOOR).into_iter().map(|hit| hit.doc).collect();
    if !sources.is_empty() {
        return parts.answer_from(&team.explainer, &sources, question);
    }
    let steps = parts.plan(&team.planner, question)?;
    let results = parts.run_plan(&steps, &|prompt| {
        let work = parts.review(&team.critic, prompt, &|prompt| parts.work(&team.analyst, prompt))?;
        if work.rows.is_empty() {
            parts
                .check_figures(&work.answer, &format!("{prompt} {}", work.evidence))
                .map_err(Stop::Blocked)?;
            return Ok(work.answer);
        }
        parts.write_up(&team.writer, &team.judge, prompt, &work.rows)
    });
    if let Some(Err(stop)) = results.first().filter(|_| results.iter().all(Result::is_err)) {
        return Err(stop.clone());
    }
    let line = |(step, result): (&Step, Result<String, Stop>)| {
        result.unwrap_or_else(|stop| format!("Not answered: {} ({stop})", step.question))
    };
    Ok(steps.iter().zip(results).map(line).collect::<Vec<_>>().join("\n"))
}

pub fn librarian(model: Model, shelf: Shelf, person: Person) -> Agent {
    let schema =
        json!({ "type": "object", "properties": { "title": { "type": "string" } }, "required": ["title"] });
    let stock = shelf.clone();
    let find =
        Tool::new("find_book", "Counts a book's copies on the shelf.", schema.clone(), move |arguments| {
            let book = look_up(&stock, &arguments)?;
            Ok(format!("Copies of {} on the shelf: {}.", book.title, book.copies))
        });
    let lend = Tool::new("lend", "Lends one copy of a book to the reader.", schema, move |arguments| {
        let book = look_up(&shelf, &arguments)?;
        if book.copies < 1 {
            return Err(format!("Every copy of {} is out.", book.title));
        }
        shelf.take_copy(&book.title);
        Ok(format!("Lent {}.", book.title))
    });
    let policy = |call: &ToolCall| match call.function.name.as_str() {
        "find_book" => Verdict::Allow,
        "lend" => Verdict::Ask("a book would leave the library".to_owned()),
        name => Verdict::Deny(format!("no rule allows the tool {name:?}")),
    };
    let system = "You work at a library's desk. Look a book up before you say anything about it.";
    Agent { gate: Some(Gate { policy, person }), ..Agent::new("librarian", system, model, vec![find, lend]) }
}

fn look_up(shelf: &Shelf, arguments: &Value) -> Result<Book, String> {
    let (title, books) = (arguments["title"].as_str().unwrap_or_default(), shelf.books());
    books.iter().find(|book| book.title.eq_ignore_ascii_case(title.trim())).cloned().ok_or_else(|| {
        let titles: Vec<_> = books.iter().map(|book| book.title.as_str()).collect();
        format!("There is no book {title:?}. Choose from: {}.", titles.join(", "))
    })
}
