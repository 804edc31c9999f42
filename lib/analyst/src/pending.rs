//! The signatures of the rule reader and the guardrails, until those modules exist. These refuse everything.
#![allow(dead_code)]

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
