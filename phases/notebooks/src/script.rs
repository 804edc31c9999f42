//! The replies of the agents, written by the learner.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};
use till_agent::{Reply, Request, ScriptedModel};
use till_analyst::{Models, Role};

/// What the models say. No language model is involved, and the answer says so.
#[derive(Default)]
pub struct Script {
    steps: Vec<(String, Vec<String>)>,
    draft: String,
    objections: Vec<String>,
}

impl Script {
    /// A script whose writer always gives this draft. `{q1.1.revenue}` points at a cell.
    pub fn drafting(draft: &str) -> Self {
        Self { draft: draft.to_owned(), ..Self::default() }
    }

    /// Adds a step to the plan. Its DataAgent sends the first query, and the next whenever one comes back.
    pub fn step(mut self, task: &str, queries: &[&str]) -> Self {
        self.steps.push((task.to_owned(), queries.iter().map(|query| (*query).to_owned()).collect()));
        self
    }

    /// Lets the Critic reject once, for this reason. Otherwise it approves, as the Judge always does.
    pub fn critic_objects(mut self, reason: &str) -> Self {
        self.objections.push(reason.to_owned());
        self
    }

    pub(crate) fn into_models(self) -> anyhow::Result<Models> {
        let tasks: Vec<_> = self.steps.iter().map(|(task, _)| json!({ "task": task })).collect();
        let planner = ScriptedModel::new([Reply::json(json!({ "action": "query", "steps": tasks }))]);

        let mut steps = Vec::new();
        for (task, queries) in self.steps {
            let queries: Result<Vec<Value>, _> =
                queries.iter().map(|query| serde_json::from_str(query)).collect();
            steps.push((task, queries?, AtomicUsize::new(0)));
        }
        let data_agent = ScriptedModel::from_fn(move |request: &Request| {
            // A prompt may quote the whole question first; its own task comes last.
            let step = steps.iter().max_by_key(|(task, ..)| request.prompt().rfind(task.as_str()));
            let query = step.filter(|_| request.output_schema.is_some()).and_then(|(_, queries, sent)| {
                queries.get(sent.fetch_add(1, Ordering::Relaxed)).or(queries.last())
            });
            query.map_or(Reply::text(&self.draft), |query| Reply::json(query.clone()))
        });

        let reviewer = |objections: Vec<String>| {
            let reviews = AtomicUsize::new(0);
            Arc::new(ScriptedModel::from_fn(move |_| {
                let reason = objections.get(reviews.fetch_add(1, Ordering::Relaxed));
                Reply::json(
                    json!({ "approved": reason.is_none(), "reason": reason.cloned().unwrap_or_default() }),
                )
            }))
        };
        Ok(Models::all(Arc::new(data_agent))
            .with(Role::Planner, Arc::new(planner))
            .with(Role::Critic, reviewer(self.objections))
            .with(Role::Judge, reviewer(Vec::new())))
    }
}
