//! The parts that every mode is built from, and [`Job::run`], which puts them in order.

mod critic;
mod job;
mod layout;
mod notebook;
mod plan;
mod research;
mod review;
mod summarize;
mod tools;
mod write;

use futures::future::join_all;

pub(crate) use job::{Gravity, Job, gravity};
pub(crate) use layout::Layout;
pub(crate) use notebook::Rejected;
pub(crate) use review::Reflection;
pub(crate) use tools::ToolName;
pub(crate) use write::{Draft, Statement};

use crate::citations::Finding;
use crate::mode::{Planning, Recipe};
use crate::report::Faithfulness;
use notebook::repeats;
use plan::Step;

/// Everything that the agents produced, from which code assembles the report.
#[derive(Default)]
pub(crate) struct Work {
    /// Each step's question and findings. A correction comes last.
    pub steps: Vec<(String, Vec<Finding>)>,
    pub plan: Vec<String>,
    pub passages_read: usize,
    pub layout: Option<Layout>,
    pub draft: Draft,
    pub rejected: Rejected,
    pub reflection: Option<Reflection>,
    pub faithfulness: Option<Faithfulness>,
}

impl Work {
    /// The findings in the order in which statements number them. Later ones only ever join the end.
    pub fn findings(&self) -> Vec<&Finding> {
        self.steps.iter().flat_map(|(_, findings)| findings).collect()
    }

    fn add(&mut self, notebook: notebook::Notebook) {
        let (known, mut findings) = (self.findings(), notebook.findings);
        findings.retain(|finding| !known.iter().any(|earlier| repeats(earlier, finding)));
        self.steps.push((notebook.question, findings));
        self.passages_read += notebook.shown.len();
        self.rejected.0.extend(notebook.rejected.0);
    }
}

impl Job {
    pub async fn run(&self, recipe: Recipe) -> Work {
        let mut work = Work::default();
        let steps = self.plan(recipe.planning).await;
        work.plan = steps.iter().map(|step| step.question.clone()).collect();
        self.research_all(&steps, recipe, &mut work).await;
        if work.findings().is_empty() {
            return work;
        }

        let layout = self.lay_out(&work.findings()).await;
        let author = if recipe.planning == Planning::Nobody { "researcher-1" } else { "writer" };
        let mut written = self.write(author, &work.findings(), &layout.template, &[]).await;
        let reflection =
            if recipe.reflects { self.reflect(&steps, &work.findings(), &written.0).await } else { None };
        if let Some(Reflection { notes, follow_up: Some(question) }) = &reflection {
            let notebook =
                self.research("correction", &Step::new(question), recipe.method, &work.findings()).await;
            work.add(notebook);
            let rewritten = self.write(author, &work.findings(), &layout.template, notes).await;
            if rewritten.0.statements().next().is_some() {
                written = rewritten;
            }
        }

        let (draft, rejected) = written;
        work.rejected.0.extend(rejected.0);
        let faithfulness = self.judge(&work.findings(), &draft).await;
        Work { layout: Some(layout), draft, reflection, faithfulness, ..work }
    }

    async fn research_all(&self, steps: &[Step], recipe: Recipe, work: &mut Work) {
        let labels: Vec<_> = (1..=steps.len()).map(|number| number.to_string()).collect();
        if recipe.parallel {
            let researchers =
                labels.iter().zip(steps).map(|(label, step)| self.research(label, step, recipe.method, &[]));
            join_all(researchers.collect::<Vec<_>>())
                .await
                .into_iter()
                .for_each(|notebook| work.add(notebook));
            return;
        }
        for (label, step) in labels.iter().zip(steps) {
            let notebook = self.research(label, step, recipe.method, &work.findings()).await;
            work.add(notebook);
        }
    }
}
