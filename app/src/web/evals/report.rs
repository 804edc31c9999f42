//! A finished eval: its score, its metrics, and each case's expected and actual rows.

use leptos::prelude::*;
use till_analyst::evals::{ActualTable, CaseResult, EvalReport, EvalSummary, KindScore, Verdict};
use till_retail::Cell;

use super::{remarks, score_bar, verdict_badge};
use crate::web::sidebar::reader_badge;
use crate::web::ui::{Badge, Heading, Leader, Stat, Table, TextTable, Tone, When, format};
use crate::web::{Html, html};

const ROWS_SHOWN: usize = 50;

pub(super) fn report(report: &EvalReport) -> Html {
    let eval = &report.summary;
    html! {
        <header class="stack tight">
            <h1>"Eval of "{eval.golden.as_str()}</h1>
            <div class="row small muted">{labels(eval)}</div>
        </header>
        {headline(eval)}
        <div class="eval-summary">{kinds(&eval.kinds)}{bill(eval)}</div>
        {cases(&report.cases)}
    }
}

pub(super) fn labels(eval: &EvalSummary) -> Html {
    let remarks: Html =
        remarks(eval).into_iter().map(|text| html! { <Badge text tone=Tone::Warn /> }).collect();
    html! { {reader_badge(&eval.answered_by.label)}<Badge text=eval.data.name.as_str() icon="data" />{remarks}<When time=eval.started /> }
}

fn headline(eval: &EvalSummary) -> Html {
    let score = &eval.score;
    let [low, high] = score.interval.map(|end| format::percent(Some(end)));
    html! {
        <div class="stats">
            <Stat label="Score" value=format::percent(Some(score.right_rate)) note=format!("95% interval: {low} to {high}") />
            <Stat label="Right" value=score.right.to_string() note=format!("of {}", score.total()) />
            <Stat label="Missed" value=score.missed.to_string() note="no answer, nothing false" />
            <Stat label="Wrong" value=score.wrong.to_string() note="a false answer or a failure" />
        </div>
    }
}

fn kinds(kinds: &[KindScore]) -> Html {
    let mut headings = Vec::from(["Kind", "Score"].map(Heading::text));
    headings.extend(["Right", "Missed", "Wrong"].map(Heading::number));
    let row = |KindScore { kind, score, .. }: &KindScore| {
        let counts =
            [score.right, score.missed, score.wrong].map(|count| html! { <td class="number">{count}</td> });
        html! { <tr><th scope="row">{format::title(kind)}</th><td>{score_bar(score)}</td>{Html::from_iter(counts)}</tr> }
    };
    let rows: Html = kinds.iter().map(row).collect();
    html! { <div class="card flush"><Table label="Score by kind" headings>{rows}</Table></div> }
}

/// Everything but the verdicts, as labels and values.
pub(super) fn metrics(eval: &EvalSummary) -> [(&'static str, String); 11] {
    let metrics = &eval.metrics;
    let time = |time: Option<u64>| time.map_or_else(|| "–".to_owned(), format::duration);
    let mean = |mean: Option<f64>| mean.map_or_else(|| "–".to_owned(), |mean| format!("{mean:.1}"));
    [
        ("Judge pass rate", format::percent(metrics.judge_pass_rate)),
        ("Plan covers question", format::percent(metrics.trajectory)),
        ("Faulty prose", metrics.faulty_prose.to_string()),
        ("Median time", time(metrics.median_ms)),
        ("95th percentile", time(metrics.p95_ms)),
        ("Model calls each", mean(metrics.model_calls_per_question)),
        ("Delegations each", mean(metrics.delegations_per_question)),
        ("Cache hits, cold", format::percent(metrics.cache_hit_rate_cold)),
        ("Cache hits, warm", format::percent(metrics.cache_hit_rate_warm)),
        ("Cost each", format::cost(metrics.cost_per_question_usd)),
        ("Whole eval", format::duration(eval.elapsed_ms)),
    ]
}

fn bill(eval: &EvalSummary) -> Html {
    let lines: Html =
        metrics(eval).into_iter().map(|(label, value)| html! { <Leader label value /> }).collect();
    html! {
        <div class="slip-shadow">
            <div class="slip">
                <header><h2>"Metrics"</h2></header>
                <hr /><section>{lines}</section><hr />
                <div class="leader total"><span>"TOTAL"</span><span>{format::cost(eval.metrics.cost_usd)}</span></div>
            </div>
        </div>
    }
}

fn cases(cases: &[CaseResult]) -> Html {
    let mut cases: Vec<_> = cases.iter().collect();
    cases.sort_by_key(|case| (case.verdict == Verdict::Right, case.verdict == Verdict::Missed));
    let cases: Html = cases.into_iter().map(case).collect();
    html! {
        <section class="stack tight">
            <div class="row spread"><h2>"Cases"</h2><span class="small muted">"Wrong first, then missed"</span></div>
            <div class="card flush cases">{cases}</div>
        </section>
    }
}

fn case(case: &CaseResult) -> Html {
    let reasons = case.reason.iter().chain(&case.prose_faults);
    let reasons: Html = reasons.map(|reason| html! { <p><b>{format::sentence(reason)}</b></p> }).collect();
    html! {
        <details>
            <summary>{verdict_badge(case.verdict)}<span>{case.question.as_str()}</span><span class="eyebrow">{case.kind.as_str()}</span></summary>
            <div class="stack">{reasons}<div class="columns">{expected(case)}{actual(case)}</div></div>
        </details>
    }
}

fn expected(case: &CaseResult) -> Html {
    let table = (!case.expected.is_empty()).then(|| rows("Expected rows", &[], &case.expected));
    html! { <div class="stack tight expected"><h3 class="eyebrow">"Expected: "{case.expect.to_string()}</h3>{table}</div> }
}

fn actual(case: &CaseResult) -> Html {
    let table = |table: &ActualTable| {
        let about = format!("{} ({})", table.reading, format::counted(table.total_rows, "row"));
        html! { {rows("Actual rows", &table.columns, &table.rows)}<p class="small muted">{about}</p> }
    };
    let tables: Html = case.actual.iter().map(table).collect();
    let run = (!case.run_id.is_empty())
        .then(|| html! { <a class="small" href=format!("/runs/{}", case.run_id)>"Open the run"</a> });
    html! {
        <div class="stack tight">
            <h3 class="eyebrow">"Actual: "{format::title(case.outcome.as_str())}</h3>
            {tables}
            <p class="said">{case.answer.as_str()}</p>
            {run}
        </div>
    }
}

/// Figures are shown as they were compared: without a unit, and all but unrounded.
fn rows(label: &str, columns: &[String], rows: &[Vec<Cell>]) -> Html {
    let heading = |(index, cell): (usize, &Cell)| {
        let title =
            columns.get(index).map_or(if cell.as_str().is_some() { "key" } else { "figure" }, String::as_str);
        if cell.as_str().is_some() { Heading::text(title) } else { Heading::number(title) }
    };
    let headings = rows.first().into_iter().flatten().enumerate().map(heading).collect();
    let text = |cell: &Cell| match cell {
        Cell::Number(figure) => ((figure * 1e6).round() / 1e6).to_string(),
        other => other.to_string(),
    };
    let more = rows.len().saturating_sub(ROWS_SHOWN);
    let more = (more > 0).then(|| html! { <p class="small muted">"And "{more}" more."</p> });
    let rows = rows.iter().take(ROWS_SHOWN).map(|row| row.iter().map(text).collect()).collect();
    html! { <div class="card flush"><TextTable label headings rows /></div>{more} }
}
