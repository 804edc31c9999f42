//! Takes an investigation to an answer: the guardrails, then the Critic beside the Judge, with a bounded
//! number of revisions.
//!
//! Code sends a draft back only for what it is certain of. What it merely suspects, of the queries or of the
//! text, goes to the reviewers as remarks.

use till_agent::Span;
use till_retail::Table;

use super::investigation::{self, Work};
use super::{Halt, Inquiry};
use crate::agents::data_agent::Assignment;
use crate::agents::planner::Plan;
use crate::agents::writer::{self, Feedback};
use crate::agents::{Case, Team, critic, judge};
use crate::glossary::Definition;
use crate::guardrails::{self, Check, Evidence, Violation};
use crate::receipts::{Receipted, ResultTable, narrate};
use crate::tools::{Findings, Finish};
use crate::{Answer, Outcome, Role};

const SUGGESTION: &str = "The model's suggestion, which is not a finding: ";
const NO_QUERY: &str = "Nothing was queried, and an answer must rest on a table. Query, or decline: call finish \
    with an empty draft and the reason in `unanswered`.";
const OF_FIGURES: [Check; 5] = [
    Check::BrokenPointer,
    Check::UnsupportedFigure,
    Check::WrongLabel,
    Check::OverlappingGroups,
    Check::UnretrievedCitation,
];

/// Why an answer cannot be shown yet.
enum Setback {
    /// The Critic found the queries at fault.
    Queries(String),
    /// The guardrails or the Judge found the text at fault.
    Wording(String),
    Halt(Halt),
}

/// A finish that the guardrails let through.
#[derive(Default)]
struct Checked {
    text: Receipted,
    assumptions: Vec<String>,
    /// What the guardrails suspect.
    doubts: Vec<String>,
}

struct Review<'a> {
    inquiry: &'a Inquiry,
    team: &'a Team<'a>,
    retrieved: &'a [Definition],
    /// The tables that the Critic has approved, which it need not see again.
    approved: Option<Vec<ResultTable>>,
    /// How often the queries, and how often the text, were sent back.
    revisions: [u32; 2],
    judge_passed: Option<bool>,
}

/// Runs the plan and reviews what it found.
pub(super) async fn answer(
    inquiry: &Inquiry,
    team: &Team<'_>,
    plan: &Plan,
    retrieved: &[Definition],
) -> Answer {
    let mut review =
        Review { inquiry, team, retrieved, approved: None, revisions: [0; 2], judge_passed: None };
    let answer = review.settle(investigation::run_plan(inquiry, team, plan, retrieved).await).await;
    Answer { revisions: review.revisions.iter().sum(), judge_passed: review.judge_passed, ..answer }
}

impl Review<'_> {
    async fn settle(&mut self, (mut findings, mut halt): Work) -> Answer {
        let inquiry = self.inquiry;
        let (mut objections, mut feedback) = (Vec::new(), None);
        let mut answer = loop {
            if let Some(halt) = halt {
                break self.halted(halt, &findings);
            }
            let span = inquiry.span.child(format!("review-{}", self.revisions.iter().sum::<u32>() + 1));
            let finish = match findings.finish.clone() {
                Some(finish) => finish,
                None => match self.write(&span, &findings, feedback.as_ref()).await {
                    Ok(finish) => finish,
                    Err(halt) => break self.halted(halt, &findings),
                },
            };
            let (is_wording, reason) = match self.review(&span, &findings, &finish).await {
                Ok(answer) => break answer,
                Err(Setback::Halt(halt)) => break self.halted(halt, &findings),
                Err(Setback::Queries(reason)) => (false, reason),
                Err(Setback::Wording(reason)) => (true, reason),
            };
            let revisions = &mut self.revisions[usize::from(is_wording)];
            match (*revisions < self.team.limits.revisions, is_wording) {
                (true, _) => *revisions += 1,
                (false, true) => break self.fall_back(&findings, &finish).await,
                (false, false) => break inquiry.halted(inquiry.rejected(Role::Critic, &reason), Vec::new()),
            }
            inquiry.report_revision(if is_wording { "The draft" } else { "A query" }, &reason);
            if is_wording && findings.finish.is_none() {
                feedback = Some(Feedback { attempt: finish.draft, reason });
                continue;
            }
            objections.push(reason);
            let assignment = Assignment {
                task: None,
                definitions: self.retrieved,
                earlier: &findings,
                objections: &objections,
            };
            (findings, halt) =
                investigation::run(inquiry, self.team, &span.child("revision"), assignment).await;
        };
        if !answer.tables.is_empty() || answer.outcome == Outcome::Answered {
            answer.notes.extend(findings.notes_on(&answer.tables));
            let used = |(tool, _): &(String, String)| {
                format!("The tool {tool} was used. What it returned has no receipts.")
            };
            answer.notes.extend(findings.notes.iter().cloned().chain(findings.outside.iter().map(used)));
        }
        answer
    }

    /// A draft for a DataAgent that stopped before it finished.
    async fn write(
        &self,
        span: &Span,
        findings: &Findings,
        feedback: Option<&Feedback>,
    ) -> Result<Finish, Halt> {
        let definitions = self.inquiry.definitions(&findings.tables, self.retrieved);
        let draft = writer::draft(self.team, &span.child("draft"), findings, &definitions, feedback).await;
        let tables = findings.tables.iter().map(|table| table.id.clone()).collect();
        Ok(Finish {
            tables,
            ..Finish::of_draft(draft.map_err(|stop| self.inquiry.stopped(Role::DataAgent, &stop))?)
        })
    }

    async fn review(&mut self, span: &Span, findings: &Findings, finish: &Finish) -> Result<Answer, Setback> {
        if !finish.declines() && findings.tables.is_empty() && findings.outside.is_empty() {
            return Err(Setback::Wording(NO_QUERY.to_owned()));
        }
        let shown = shown(findings, finish);
        let checked = self.guard(finish, &shown, &findings.sentences()).map_err(Setback::Wording)?;
        // A bare refusal claims nothing about the data, like the Planner's.
        if !finish.declines() || !shown.is_empty() {
            self.ask_reviewers(span, findings, &shown, finish, &checked).await?;
        }
        let mut answer = self.inquiry.result(checked.text, shown, self.retrieved);
        answer.notes.extend(checked.assumptions.iter().map(|text| format!("The model assumed: {text}")));
        if finish.declines() {
            answer.outcome = Outcome::Declined;
        } else if answer.tables.is_empty() {
            answer.outcome = Outcome::Answered;
        }
        Ok(answer)
    }

    /// Fills the pointers of every part of a finish, and runs the deterministic checks.
    fn guard(
        &self,
        finish: &Finish,
        tables: &[ResultTable],
        sentences: &[String],
    ) -> Result<Checked, String> {
        let inquiry = self.inquiry;
        let stages = inquiry.settings().stages;
        let definitions = inquiry.definitions(tables, self.retrieved);
        let mut evidence =
            Evidence::new(inquiry.question(), tables, inquiry.dataset()).with_definitions(&definitions);
        evidence.sentences = sentences;
        let mut violations = Vec::new();
        let mut read = |text: &str, is_draft: bool| {
            if !stages.checks || text.trim().is_empty() && !is_draft {
                return guardrails::fill(text.trim(), tables);
            }
            let (text, found) = guardrails::inspect(text, &evidence);
            // Only the draft reports results. The other parts may well name what the data lacks.
            let counts = |found: &Violation| {
                is_draft
                    || OF_FIGURES.contains(&found.check)
                    || found.check == Check::EmptyAnswer && found.is_certain
            };
            violations.extend(found.into_iter().filter(counts));
            text
        };
        let mut checked = Checked { text: read(&finish.draft, !finish.declines()), ..Checked::default() };
        for (lead, part) in
            [("", read(&finish.unanswered, false)), (SUGGESTION, read(&finish.suggestion, false))]
        {
            if !part.text.is_empty() {
                checked.text.append(if checked.text.text.is_empty() {
                    lead.to_owned()
                } else {
                    format!("\n\n{lead}")
                });
                checked.text.append(part);
            }
        }
        let assumptions = finish.assumptions.iter().map(|text| read(text, false).text);
        checked.assumptions = assumptions.filter(|text| !text.is_empty()).collect();

        // With no Judge to weigh a doubt, it counts against the draft.
        let (vetoes, doubts): (Vec<Violation>, _) =
            violations.into_iter().partition(|violation| violation.is_certain || !stages.judge);
        checked.doubts = doubts.iter().map(ToString::to_string).collect();
        inquiry.report_guardrails(&vetoes).map(|()| checked)
    }

    async fn ask_reviewers(
        &mut self,
        span: &Span,
        findings: &Findings,
        shown: &[ResultTable],
        finish: &Finish,
        checked: &Checked,
    ) -> Result<(), Setback> {
        let (inquiry, team) = (self.inquiry, self.team);
        let definitions = inquiry.definitions(shown, self.retrieved);
        let of_queries = self.remarks_on_queries(findings, shown);
        let mut of_text = checked.doubts.clone();
        if !inquiry.settings().stages.critic {
            of_text.extend_from_slice(&of_queries);
        }
        let case = Case {
            shown,
            assumptions: &checked.assumptions,
            unanswered: &finish.unanswered,
            ..Case::new(findings, &definitions)
        };
        let (critic_span, judge_span) = (span.child("critic"), span.child("judge"));
        let criticise = async {
            if self.approved.as_deref() == Some(shown) {
                return Ok(None);
            }
            let review = critic::review(team, &critic_span, Case { remarks: &of_queries, ..case });
            inquiry.verdict(Role::Critic, &critic_span, review, String::as_str).await
        };
        let judge = judge::review(team, &judge_span, Case { remarks: &of_text, ..case }, &checked.text);
        let (objection, rejection) =
            tokio::join!(criticise, inquiry.verdict(Role::Judge, &judge_span, judge, String::as_str));

        if let Some(reason) = objection.map_err(Setback::Halt)? {
            return Err(Setback::Queries(reason));
        }
        self.approved = Some(shown.to_vec());
        self.judge_passed = inquiry.settings().stages.judge.then_some(matches!(rejection, Ok(None)));
        rejection.map_err(Setback::Halt)?.map_or(Ok(()), |reason| Err(Setback::Wording(reason)))
    }

    /// Where the rule reader would have read the question otherwise, and what changed the queries.
    fn remarks_on_queries(&self, findings: &Findings, shown: &[ResultTable]) -> Vec<String> {
        let mut remarks = findings.notes.clone();
        if findings.edited {
            remarks.push(super::EDITED_REMARK.to_owned());
            return remarks;
        }
        let is_query = |table: &&ResultTable| table.working.is_none();
        let queries: Vec<_> = shown.iter().filter(is_query).map(|table| table.query.clone()).collect();
        let is_whole = queries.len() == shown.len() && findings.outside.is_empty();
        let sources: Vec<&Table> = findings.tables.iter().map(|table| &table.table).collect();
        let grounding = self.inquiry.ground(&queries, &sources, &findings.outside, is_whole);
        let doubts = grounding.rejections.iter().chain(&grounding.remarks);
        remarks.extend(doubts.map(|doubt| format!("The rule reader thinks: {doubt}")));
        remarks
    }

    /// Sentences written by code are true to their tables. If a reviewer rejects even those, the fault is not
    /// in the wording, and nothing is shown.
    async fn fall_back(&mut self, findings: &Findings, finish: &Finish) -> Answer {
        let inquiry = self.inquiry;
        let tables = shown(findings, finish);
        if tables.is_empty() {
            let reason =
                "No draft passed the checks, and there is no table to answer from. Reword the question";
            return inquiry.halted(Halt::blocked(reason), Vec::new());
        }
        let checked = Checked { text: narrate(&tables, inquiry.dataset()), ..Checked::default() };
        let span = inquiry.span.child("fallback");
        let halt = match self.ask_reviewers(&span, findings, &tables, &Finish::default(), &checked).await {
            Ok(()) => return inquiry.written_by_code(checked.text, tables, self.retrieved),
            Err(Setback::Halt(halt)) => return self.halted(halt, findings),
            Err(Setback::Queries(reason)) => inquiry.rejected(Role::Critic, &reason),
            Err(Setback::Wording(reason)) => inquiry.rejected(Role::Judge, &reason),
        };
        inquiry.halted(halt, Vec::new())
    }

    /// A run that was stopped keeps what the Critic approved, or else the tables with no filter from nowhere.
    fn halted(&self, halt: Halt, findings: &Findings) -> Answer {
        if let Some(tables) = self.approved.clone() {
            return self.inquiry.halted(halt, tables);
        }
        let is_sound = |(index, table): &(usize, &ResultTable)| {
            let earlier: Vec<&Table> = findings.tables[..*index].iter().map(|table| &table.table).collect();
            let grounding =
                self.inquiry.ground(std::slice::from_ref(&table.query), &earlier, &findings.outside, false);
            table.working.is_none() && (findings.edited || grounding.faults.is_empty())
        };
        let tables = findings.tables.iter().enumerate().filter(is_sound).map(|(_, table)| table.clone());
        self.inquiry.halted_unreviewed(halt, tables.collect())
    }
}

/// The tables that a finish lists or points at. A draft that names none shows them all.
fn shown(findings: &Findings, finish: &Finish) -> Vec<ResultTable> {
    let mut shown: Vec<ResultTable> = Vec::new();
    for id in finish.table_ids() {
        let is_new = shown.iter().all(|table| table.id != id);
        shown.extend(findings.tables.iter().find(|table| is_new && table.id == id).cloned());
    }
    if shown.is_empty() && !finish.declines() { findings.tables.clone() } else { shown }
}
