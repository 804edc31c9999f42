//! Runs a plan's steps, each with a DataAgent of its own, and keeps track of those that were sent back.

use futures::future::join_all;
use serde::Deserialize;
use till_agent::{Span, StageStatus, Tool, ToolRecord, ToolStatus};
use till_retail::{Query, Table};

use super::{Halt, Inquiry, tables_of};
use crate::agents::critic::Objection;
use crate::agents::data_agent::{self, Assignment, Faulted, Findings};
use crate::agents::planner::Plan;
use crate::agents::{Team, clip};
use crate::glossary::Definition;
use crate::receipts::ResultTable;
use crate::rules::Grounding;
use crate::tools::{self, Batch, number_tables};
use crate::{Analyst, Role, Stage};

/// How much of a tool's output the other agents read.
const OUTSIDE_CHARS: usize = 4_000;

/// Why the steps have no results to review yet.
pub(super) enum Setback {
    /// Another try may mend it.
    Objection(Objection),
    Halt(Halt),
}

/// What one step came to.
#[derive(Default)]
struct Done {
    /// The queries as the model wrote them, before any default or the row limit changed them.
    queries: Vec<Query>,
    tables: Vec<Table>,
    /// What attached tools returned, with their names.
    outside: Vec<(String, String)>,
    /// Which remembered defaults were applied.
    notes: Vec<String>,
    /// Whether a person changed a query at the gate. Their word then counts for more than the question's.
    edited: bool,
}

#[derive(Default)]
struct State {
    done: Option<Done>,
    /// Why it was sent back. All the reasons stay, or mending one could bring back another.
    objections: Vec<String>,
    /// The last try, if it was the query check that sent it back.
    faulted: Option<Faulted>,
}

pub(super) struct Steps<'a> {
    inquiry: &'a Inquiry,
    team: &'a Team<'a>,
    plan: &'a Plan,
    definitions: &'a [Definition],
    tools: Vec<Tool>,
    /// One for each step of the plan.
    states: Vec<State>,
    revisions: u32,
}

impl<'a> Steps<'a> {
    pub fn new(
        inquiry: &'a Inquiry,
        team: &'a Team<'a>,
        plan: &'a Plan,
        definitions: &'a [Definition],
    ) -> Self {
        let tools = data_agent_tools(&inquiry.analyst);
        let states = plan.steps.iter().map(|_| State::default()).collect();
        Self { inquiry, team, plan, definitions, tools, states, revisions: 0 }
    }

    /// Runs every step that has no result, those that wait for nothing at once, and checks the queries
    /// against the question. Gives remarks for the Critic.
    pub async fn run(&mut self, span: &Span) -> Result<Vec<String>, Setback> {
        loop {
            let ready: Vec<usize> = (0..self.states.len()).filter(|&step| self.is_ready(step)).collect();
            if ready.is_empty() {
                return self.check().inspect_err(|setback| self.keep_faulted(setback));
            }
            let results = join_all(ready.iter().map(|&step| self.run_step(span, step))).await;
            let mut setbacks = Vec::new();
            for (step, result) in ready.into_iter().zip(results) {
                self.states[step].faulted = None;
                match result {
                    Ok(done) => self.states[step].done = Some(done),
                    Err(setback) => setbacks.push(setback),
                }
            }
            if let Some(worst) =
                setbacks.into_iter().min_by_key(|setback| !matches!(setback, Setback::Halt(_)))
            {
                return Err(worst);
            }
        }
    }

    /// Only where there is one step is it known whose query the check's reason speaks of.
    fn keep_faulted(&mut self, setback: &Setback) {
        if let ([state], Setback::Objection(Objection { reason, .. })) = (&mut self.states[..], setback) {
            let query = state.done.as_ref().and_then(|done| done.queries.first()).cloned();
            state.faulted = query.map(|query| Faulted { query, reason: reason.clone() });
        }
    }

    /// Drops the results at fault, and those that built on them, so that the next run redoes them.
    /// Fails once the revisions are used up.
    pub fn send_back(
        &mut self,
        by: &str,
        Objection { reason, step: at_fault }: Objection,
    ) -> Result<(), Halt> {
        for step in 0..self.states.len() {
            let is_at_fault = at_fault.is_none_or(|at_fault| at_fault == step);
            if is_at_fault || self.waits_for(step).any(|earlier| self.states[earlier].done.is_none()) {
                let state = &mut self.states[step];
                state.done = None;
                if is_at_fault && !state.objections.contains(&reason) {
                    state.objections.push(reason.clone());
                }
            }
        }
        if self.revisions >= self.team.limits.revisions {
            return Err(Halt::blocked(format!(
                "No query passed the checks. {by} said: \"{reason}\" Reword the question, or use another model"
            )));
        }
        self.revisions += 1;
        Stage::Revision.report(
            &self.inquiry.span,
            StageStatus::Done,
            &format!("{by} sent a query back: {reason}"),
        );
        Ok(())
    }

    /// How often queries were sent back.
    pub fn revisions(&self) -> u32 {
        self.revisions
    }

    /// The results so far, in the order of the plan.
    pub fn findings(&self) -> Findings {
        findings_of(self.finished().map(|(_, done)| done))
    }

    /// The step of each table in [`findings`](Self::findings).
    pub fn owners(&self) -> Vec<usize> {
        self.finished().flat_map(|(step, done)| done.tables.iter().map(move |_| step)).collect()
    }

    /// The tables that may be shown although the run stopped: those with no filter from nowhere.
    pub fn checked_tables(&self) -> Vec<ResultTable> {
        let is_sound = |(step, done): &(usize, &Done)| {
            let earlier =
                self.finished().filter(|(other, _)| other < step).flat_map(|(_, done)| &done.tables);
            done.edited || self.ground(&done.queries, earlier.collect(), false).rejections.is_empty()
        };
        findings_of(self.finished().filter(is_sound).map(|(_, done)| done)).tables
    }

    /// What the answer must say about how the steps went.
    pub fn notes(&self) -> Vec<String> {
        let outside = self.finished().flat_map(|(_, done)| &done.outside);
        let outside =
            outside.map(|(tool, _)| format!("The tool {tool} was used. What it returned has no receipts."));
        self.finished().flat_map(|(_, done)| done.notes.clone()).chain(outside).collect()
    }

    fn finished(&self) -> impl Iterator<Item = (usize, &Done)> + Clone {
        self.states.iter().enumerate().filter_map(|(step, state)| Some((step, state.done.as_ref()?)))
    }

    /// The steps before `step` whose results it needs, from 0.
    fn waits_for(&self, step: usize) -> impl Iterator<Item = usize> {
        let after = &self.plan.steps[step].after;
        (0..step).filter(|earlier| after.contains(&(earlier + 1)))
    }

    fn is_ready(&self, step: usize) -> bool {
        self.states[step].done.is_none()
            && self.waits_for(step).all(|earlier| self.states[earlier].done.is_some())
    }

    async fn run_step(&self, span: &Span, step: usize) -> Result<Done, Setback> {
        let span = span.child(format!("step-{}", step + 1));
        let earlier =
            findings_of(self.waits_for(step).filter_map(|earlier| self.states[earlier].done.as_ref()));
        // Where the question stands alone, a paraphrase can only lose something.
        let needs_task = self.states.len() > 1 || !self.team.conversation.is_empty();
        let task = Some(self.plan.steps[step].task.as_str())
            .filter(|task| needs_task && *task != self.team.question);
        let (objections, faulted) = (&self.states[step].objections, self.states[step].faulted.as_ref());
        let assignment =
            Assignment { task, definitions: self.definitions, earlier: &earlier, objections, faulted };
        let calls = match self.team.is_small {
            true => data_agent::simple_query(self.team, &span, &self.tools, assignment).await,
            false => data_agent::query(self.team, &span, &self.tools, assignment).await,
        };
        let calls = calls.map_err(|stop| Setback::Halt(Halt::stopped(Role::DataAgent, &stop)))?;

        let mut done = Done::from_calls(&calls);
        if done.tables.is_empty() {
            if let Some(denied) = calls.iter().rfind(|record| record.status == ToolStatus::Denied) {
                return Err(Setback::Halt(Halt::of_call(denied, self.inquiry.settings())));
            }
            if done.outside.is_empty() {
                let reason = match calls.iter().rfind(|record| !record.is_ok()) {
                    Some(failed) => clip(&failed.output.content, OUTSIDE_CHARS),
                    None => "No query was run, and figures can only come from the query tool.".to_owned(),
                };
                return Err(Setback::Objection(Objection { reason, step: Some(step) }));
            }
        }
        self.apply_defaults(&span, &mut done).await.map_err(Setback::Halt)?;
        Ok(done)
    }

    /// Code applies remembered defaults, because a model might forget one, or apply it and not say so.
    async fn apply_defaults(&self, span: &Span, done: &mut Done) -> Result<(), Halt> {
        let (rules, mut queries) = (self.inquiry.rules(), done.queries.clone());
        for query in &mut queries {
            done.notes.extend(rules.apply_preferences(self.team.question, query));
        }
        if queries != done.queries {
            done.tables =
                self.inquiry.query(&span.child("defaults").agent(Role::DataAgent.name()), queries).await?;
        }
        Ok(())
    }

    fn check(&self) -> Result<Vec<String>, Setback> {
        let finished = || self.finished().map(|(_, done)| done);
        let mut remarks: Vec<_> = finished().flat_map(|done| done.notes.clone()).collect();
        if finished().any(|done| done.edited) {
            remarks.push("The user changed a query, and that change counts as asked for.".to_owned());
            return Ok(remarks);
        }
        let queries: Vec<_> = finished().flat_map(|done| done.queries.clone()).collect();
        // Only a step that another waited for can be a source, or a query would vouch for its own filter.
        let is_source = |step: usize| {
            (0..self.states.len()).any(|later| self.waits_for(later).any(|other| other == step))
        };
        let earlier = self.finished().filter(|(step, _)| is_source(*step)).flat_map(|(_, done)| &done.tables);
        let is_whole = finished().all(|done| done.outside.is_empty());
        let grounding = self.ground(&queries, earlier.collect(), is_whole);
        if !grounding.rejections.is_empty() {
            return Err(Setback::Objection(Objection { reason: grounding.rejections.join(" "), step: None }));
        }
        remarks.extend(grounding.remarks);
        Ok(remarks)
    }

    /// Looks for filters from nowhere and, if `queries` should answer the whole question, for dropped ones.
    fn ground(&self, queries: &[Query], earlier: Vec<&Table>, is_whole: bool) -> Grounding {
        if !self.inquiry.settings().stages.checks {
            return Grounding::default();
        }
        let outside = self.finished().flat_map(|(_, done)| &done.outside).map(|(_, text)| text);
        let sources: Vec<_> = self.inquiry.memory.facts.iter().chain(outside).cloned().collect();
        let rules = self.inquiry.rules().with_memory(&sources);
        match is_whole {
            true => rules.check(self.team.question, queries, &earlier),
            false => rules.check_step(self.team.question, queries, &earlier),
        }
    }
}

impl Done {
    fn from_calls(calls: &[ToolRecord]) -> Self {
        let mut done = Self::default();
        for record in calls.iter().filter(|record| record.is_ok()) {
            let tool = record.call.name.as_str();
            if !tools::READING.contains(&tool) {
                done.outside.push((tool.to_owned(), clip(&record.output.content, OUTSIDE_CHARS)));
            } else if tool == tools::QUERY
                && let Ok(batch) = Batch::deserialize(&record.call.arguments)
            {
                for (query, table) in batch.queries.into_iter().zip(tables_of(record)) {
                    if !done.queries.contains(&query) {
                        done.queries.push(query);
                        done.tables.push(table);
                    }
                }
                done.edited |= record.edited;
            }
        }
        done
    }
}

fn data_agent_tools(analyst: &Analyst) -> Vec<Tool> {
    let settings = analyst.settings();
    let mut offered = analyst.tools();
    for remote in settings.data_tools.iter().flatten() {
        if let Some(own) = offered.iter_mut().find(|own| own.spec().name == remote.spec().name) {
            *own = remote.clone();
        }
    }
    offered.retain(|tool| settings.stages.retriever || tool.spec().name != tools::GLOSSARY);
    offered.extend(tools::attached(settings));
    offered
}

fn findings_of<'a>(steps: impl Iterator<Item = &'a Done>) -> Findings {
    let (mut tables, mut outside) = (Vec::new(), Vec::new());
    for done in steps {
        tables.extend(done.tables.iter().cloned());
        outside.extend(done.outside.iter().map(|(tool, text)| format!("{tool}: {text}")));
    }
    Findings { tables: number_tables(tables), outside }
}
