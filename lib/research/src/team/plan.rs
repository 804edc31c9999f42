//! Divides the topic into steps.

use std::collections::HashSet;
use std::sync::Mutex;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use till_agent::StageStatus;

use super::Job;
use crate::lock;
use crate::mode::Planning;
use crate::text::{counted, fill, fold, share, shorten, terms};

const FEWEST_STEPS: usize = 3;
const MOST_STEPS: usize = 5;

#[derive(Debug, Clone, Deserialize, JsonSchema)]
pub(super) struct Step {
    pub question: String,
    /// Leave this out unless you were given a list of specialists.
    pub specialist: Option<String>,
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
struct Plan {
    #[schemars(length(max = 5))]
    steps: Vec<Step>,
}

#[derive(Deserialize, JsonSchema)]
struct Plans {
    #[schemars(length(max = 3))]
    plans: Vec<Plan>,
}

impl Step {
    pub fn new(question: &str) -> Self {
        Self { question: shorten(question, 300), specialist: None }
    }
}

impl Plan {
    /// Its steps, less the empty, the repeated and those beyond the limit.
    fn usable_steps(&self) -> Vec<Step> {
        let mut seen = HashSet::new();
        let steps = self
            .steps
            .iter()
            .filter(|step| !terms(&step.question).is_empty() && seen.insert(fold(&step.question)));
        steps
            .take(MOST_STEPS)
            .map(|step| Step { specialist: step.specialist.clone(), ..Step::new(&step.question) })
            .collect()
    }
}

/// The share of the topic's words that the steps take up.
fn coverage(topic: &str, steps: &[Step]) -> f64 {
    share(&terms(topic), &steps.iter().flat_map(|step| terms(&step.question)).collect())
}

/// Coverage decides. Between equals, steps that differ from each other beat steps that repeat the topic.
fn merit(topic: &str, steps: &[Step]) -> (bool, f64, f64) {
    let words: Vec<_> = steps.iter().flat_map(|step| terms(&step.question)).collect();
    let variety = words.iter().collect::<HashSet<_>>().len() as f64 / words.len().max(1) as f64;
    (steps.len() >= FEWEST_STEPS, coverage(topic, steps), variety)
}

impl Job {
    /// The steps to research. With no usable plan, the topic itself is the only one.
    pub(super) async fn plan(&self, planning: Planning) -> Vec<Step> {
        let whole_topic = vec![Step { question: self.topic.clone(), specialist: None }];
        let role = match planning {
            Planning::Nobody => return whole_topic,
            Planning::Lead => "lead",
            Planning::Planner | Planning::BestOfSeveral => "planner",
        };
        let drafts = self.draft_plans(role, planning == Planning::BestOfSeveral).await;
        let scores: Vec<_> = drafts.iter().map(|steps| coverage(&self.topic, steps)).collect();
        let better =
            |a: Vec<Step>, b: Vec<Step>| if merit(&self.topic, &b) > merit(&self.topic, &a) { b } else { a };
        let span = self.span.agent(role);
        let Some(steps) = drafts.into_iter().reduce(better) else {
            span.stage("plan", StageStatus::Failed, "No usable plan, so the topic is one step", json!(null));
            return whole_topic;
        };
        let questions: Vec<_> = steps.iter().map(|step| step.question.as_str()).collect();
        let covered = coverage(&self.topic, &steps) * 100.0;
        let summary = match scores.len() {
            1 => counted(steps.len(), "step"),
            drafts => {
                format!("Kept the best of {drafts} plans, which covers {covered:.0}% of the topic's words")
            }
        };
        let detail = json!({ "steps": questions, "coverage": scores });
        span.stage("plan", StageStatus::Done, format!("{summary}: {}", questions.join(" · ")), detail);
        steps
    }

    async fn draft_plans(&self, role: &'static str, several: bool) -> Vec<Vec<Step>> {
        let drafts = Mutex::new(Vec::new());
        let keep = |plans: &[Plan]| {
            let mut drafts = lock(&drafts);
            drafts.extend(plans.iter().map(Plan::usable_steps).filter(|steps| !steps.is_empty()));
            let is_enough = drafts.iter().any(|steps| steps.len() >= FEWEST_STEPS);
            is_enough
                .then_some(())
                .ok_or_else(|| format!("a plan needs {FEWEST_STEPS} to {MOST_STEPS} different steps"))
        };
        let planner = self.role(role).max_repairs(1);
        let values = [("topic", self.topic.as_str()), ("specialists", &self.specialists())];
        let stop = if several {
            let prompt = fill(include_str!("../../prompts/plans.txt"), &values);
            planner.run_checked(&self.span, prompt, |all: &Plans| keep(&all.plans)).await.outcome.err()
        } else {
            let prompt = fill(include_str!("../../prompts/plan.txt"), &values);
            planner
                .run_checked(&self.span, prompt, |plan| keep(std::slice::from_ref(plan)))
                .await
                .outcome
                .err()
        };
        self.note_stop(stop);
        lock(&drafts).clone()
    }

    fn specialists(&self) -> String {
        let list: Vec<_> =
            self.crew.specialists().map(|agent| format!("- {}: {}", agent.name, agent.description)).collect();
        if list.is_empty() {
            return String::new();
        }
        format!("\n\n{}", fill(include_str!("../../prompts/specialists.txt"), &[("list", &list.join("\n"))]))
    }
}
