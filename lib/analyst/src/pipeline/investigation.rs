//! Runs the DataAgent's loop: once for each step of a plan, and again for an answer that was sent back.

use futures::future::join_all;
use serde_json::json;
use till_agent::{Span, Stop, ToolCall, ToolStatus, parse_json};
use till_analyses::Analysis;
use till_retail::Query;

use super::{Halt, Inquiry};
use crate::agents::Team;
use crate::agents::data_agent::{self, Assignment};
use crate::agents::planner::Plan;
use crate::glossary::Definition;
use crate::guardrails::{Evidence, without_figures};
use crate::rules::{Preference, RuleReader};
use crate::tools::{self, Batch, Calculations, Findings, Worksheet};
use crate::{Analyst, Role};

/// What was found, and why the work ended early if it did.
pub(super) type Work = (Findings, Option<Halt>);

/// Runs the plan's steps, those that wait for nothing at once.
pub(super) async fn run_plan(
    inquiry: &Inquiry,
    team: &Team<'_>,
    plan: &Plan,
    definitions: &[Definition],
) -> Work {
    let mut found: Vec<Option<Findings>> = vec![None; plan.steps.len()];
    let mut halt = None;
    while halt.is_none() && found.iter().any(Option::is_none) {
        let is_ready = |&step: &usize| {
            found[step].is_none() && plan.waits_for(step).all(|earlier| found[earlier].is_some())
        };
        let ready: Vec<usize> = (0..found.len()).filter(is_ready).collect();
        let run_step = |&step: &usize| {
            let span = inquiry.span.child(format!("step-{}", step + 1));
            let earlier =
                Findings::merged(plan.waits_for(step).filter_map(|earlier| found[earlier].as_ref()));
            async move {
                let task = plan.task(step, team);
                run(
                    inquiry,
                    team,
                    &span,
                    Assignment { task, definitions, earlier: &earlier, objections: &[] },
                )
                .await
            }
        };
        let results = join_all(ready.iter().map(run_step)).await;
        for (step, (findings, stopped)) in ready.into_iter().zip(results) {
            found[step] = Some(findings);
            halt = halt.or(stopped);
        }
    }
    (Findings::merged(found.iter().flatten()), halt)
}

/// Runs one DataAgent.
pub(super) async fn run(inquiry: &Inquiry, team: &Team<'_>, span: &Span, assignment: Assignment<'_>) -> Work {
    let glossary = inquiry.settings().stages.retriever.then(|| inquiry.glossary.clone());
    let worksheet = Worksheet::new(assignment.earlier, glossary);
    let adjuster = Adjuster {
        analyst: inquiry.analyst.clone(),
        question: inquiry.question().to_owned(),
        defaults: inquiry.memory.defaults.clone(),
        worksheet: worksheet.clone(),
    };
    let adjust = move |call: &mut ToolCall| adjuster.adjust(call);
    let run = data_agent::investigate(team, span, inquiry.data_tools(), &worksheet, adjust, assignment).await;

    let is_ended_by_tool = run.calls.iter().any(|record| record.output.ends_loop);
    let findings = worksheet.findings(run.outcome.clone().ok().filter(|_| !is_ended_by_tool));
    let denied = run.calls.iter().rfind(|record| record.status == ToolStatus::Denied);
    let has_nothing = findings.tables.is_empty() && findings.outside.is_empty();
    let halt = match (run.outcome, denied) {
        // The tables are sound, and a draft can still be written from them.
        (Err(Stop::TurnLimit(_) | Stop::Repeating(_) | Stop::Truncated | Stop::EmptyReply), _)
            if !has_nothing =>
        {
            None
        }
        (Err(stop), _) => Some(inquiry.stopped(Role::DataAgent, &stop)),
        (Ok(_), Some(denied)) if has_nothing => Some(Halt::of_call(denied, inquiry.settings())),
        (Ok(_), _) => None,
    };
    (findings, halt)
}

/// What code changes in a model's call before it runs.
struct Adjuster {
    analyst: Analyst,
    question: String,
    defaults: Vec<Preference>,
    worksheet: Worksheet,
}

impl Adjuster {
    /// Arguments that cannot be read are left for the tool to refuse.
    fn adjust(&self, call: &mut ToolCall) {
        let (tool, arguments) = (call.name.as_str(), call.arguments.to_string());
        if tool == tools::QUERY
            && let Ok(mut batch) = parse_json::<Batch>(&arguments)
        {
            for query in &mut batch.queries {
                self.apply_defaults(query);
                query.labels.iter_mut().for_each(|label| self.remove_figures(label));
                tools::fit_to_limit(query, self.analyst.dataset(), self.analyst.settings().limits.row_limit);
            }
            call.arguments = json!(batch);
        } else if tool == tools::ANALYZE
            && let Ok(mut analysis) = parse_json::<Analysis>(&arguments)
        {
            let mut query = Query::new(till_retail::Metric::Revenue);
            query.filters = analysis.filters;
            self.apply_defaults(&mut query);
            analysis.filters = query.filters;
            call.arguments = json!(analysis);
        } else if tool == tools::DERIVE
            && let Ok(mut derive) = parse_json::<Calculations>(&arguments)
        {
            derive.calculations.iter_mut().for_each(|calculation| self.remove_figures(&mut calculation.name));
            call.arguments = json!(derive);
        }
    }

    /// Code applies remembered defaults, because a model might forget one, or apply it and not say so.
    fn apply_defaults(&self, query: &mut Query) {
        let rules = RuleReader::new(self.analyst.dataset()).with_preferences(&self.defaults);
        self.worksheet.note(rules.apply_preferences(&self.question, query));
    }

    /// The user reads a label in the table, where no check would see it.
    fn remove_figures(&self, label: &mut String) {
        *label = without_figures(label, &Evidence::new(&self.question, &[], self.analyst.dataset()));
    }
}
