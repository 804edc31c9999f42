//! The Judge asks of the text, as the user would read it: does it follow from the tables?

use till_agent::{Span, Stop};

use super::{Case, Team, findings_text, queries_text};
use crate::Role;
use crate::receipts::{Receipt, Receipted};
use crate::tools::described;

const SYSTEM: &str = include_str!("../../prompts/judge.txt");
const SIMPLE: &str = include_str!("../../prompts/simple/judge.txt");

/// Judges a text whose pointers are filled. `None` is a pass, and anything else the reason for a rejection.
pub(crate) async fn review(
    team: &Team<'_>,
    span: &Span,
    case: Case<'_>,
    text: &Receipted,
) -> Result<Option<String>, Stop> {
    let tables = &case.findings.tables;
    let (system, prompt) = if team.is_small {
        (SIMPLE, team.background().text(queries_text(tables)).text(findings_text(case.findings)))
    } else {
        // This also covers cells beyond the rows that a preview shows.
        let cell = |receipt: &Receipt| {
            let table = tables.iter().find(|table| table.id == receipt.table)?;
            Some(format!("- {}", described(table, receipt.row, table.column_index(&receipt.column)?)))
        };
        let cells: Vec<_> = text.receipts.iter().filter_map(cell).collect();
        (SYSTEM, case.prompt(team).section("The cell behind each figure, in order", &cells.join("\n")))
    };
    let prompt = prompt.text(format!("Question: {}\nAnswer: {}", team.question, text.text));
    team.verdict(Role::Judge, span, system, prompt).await
}
