//! The signatures of the rule reader and the guardrails, until those modules exist. These refuse everything.
#![allow(dead_code)]

pub(crate) mod rules {
    use serde::{Deserialize, Serialize};
    use till_retail::{Dataset, Query, Table};

    pub enum Reading {
        Steps { steps: Vec<Step>, notes: Vec<String> },
        Define { term: String },
        Describe,
        Remember { text: String },
        Export,
        Clarify { question: String },
        Decline { reason: String },
    }

    pub struct Step(Query);

    impl Step {
        pub fn draft(&self) -> &Query {
            &self.0
        }
        pub fn query(&self, _: &[Table]) -> Option<Query> {
            Some(self.0.clone())
        }
    }

    impl From<Query> for Step {
        fn from(query: Query) -> Self {
            Self(query)
        }
    }

    #[derive(Clone, Serialize, Deserialize)]
    pub struct Turn {
        pub question: String,
        #[serde(default)]
        pub results: Vec<TurnResult>,
    }

    #[derive(Clone, Serialize, Deserialize)]
    pub struct TurnResult {
        pub query: Query,
        pub keys: Vec<Vec<String>>,
    }

    impl Turn {
        pub fn answered<'a>(question: &str, _: impl Iterator<Item = &'a Table>) -> Self {
            Self::declined(question)
        }
        pub fn declined(question: &str) -> Self {
            Self { question: question.into(), results: Vec::new() }
        }
    }

    pub struct Preference;

    impl Preference {
        pub fn read(_: &str, _: &Dataset) -> Option<Self> {
            None
        }
        pub fn describe(&self) -> String {
            String::new()
        }
    }

    #[derive(Default)]
    pub struct Grounding {
        pub rejections: Vec<String>,
        pub remarks: Vec<String>,
    }

    pub struct RuleReader<'a>(&'a Dataset);

    impl<'a> RuleReader<'a> {
        pub fn new(dataset: &'a Dataset) -> Self {
            Self(dataset)
        }
        pub fn with_turns(self, _: &[Turn]) -> Self {
            self
        }
        pub fn with_preferences(self, _: &[Preference]) -> Self {
            self
        }
        pub fn with_memory(self, _: &[String]) -> Self {
            self
        }
        pub fn read(&self, _: &str) -> Reading {
            Reading::Decline { reason: "The rule reader is not built yet.".into() }
        }
        pub fn apply_preferences(&self, _: &str, _: &mut Query) -> Vec<String> {
            Vec::new()
        }
        pub fn check(&self, _: &str, _: &[Query], _: &[&Table]) -> Grounding {
            Grounding { rejections: vec!["The query check is not built yet.".into()], remarks: Vec::new() }
        }
        pub fn check_step(&self, question: &str, queries: &[Query], earlier: &[&Table]) -> Grounding {
            self.check(question, queries, earlier)
        }
    }
}

pub(crate) mod guardrails {
    use till_retail::Dataset;

    use crate::glossary::Definition;
    use crate::receipts::{Receipted, ResultTable};

    #[derive(PartialEq)]
    pub enum Check {
        UnsupportedFigure,
    }

    pub struct Violation {
        pub check: Check,
        pub reason: String,
    }

    pub struct Evidence;

    impl Evidence {
        pub fn new(_: &str, _: &[ResultTable], _: &Dataset) -> Self {
            Self
        }
        pub fn with_definitions(self, _: &[Definition]) -> Self {
            self
        }
    }

    pub fn review(_: &str, _: &Evidence) -> Result<Receipted, Vec<Violation>> {
        let reason = "The guardrails are not built yet.".into();
        Err(vec![Violation { check: Check::UnsupportedFigure, reason }])
    }

    pub fn fill(draft: &str, _: &[ResultTable]) -> Receipted {
        draft.into()
    }
}
