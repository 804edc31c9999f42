//! Questions with known answers.

use super::Row;

/// A question about `shop::lines()`, and what a right agent does with it.
#[derive(Debug, Clone)]
pub struct Case {
    pub question: String,
    pub expected: Expected,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Expected {
    /// Exactly these rows, in this order.
    Rows(Vec<Row>),
    /// The data cannot answer the question.
    Refusal,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Grade {
    Right,
    /// There was an answer to give, and the agent gave none.
    Missed,
    /// The agent gave an answer that is not true.
    Wrong,
}

impl Case {
    /// A case whose answer is these labels with these pence.
    pub fn rows(question: &str, rows: &[(&str, i64)]) -> Self {
        let rows = rows.iter().map(|&(label, pence)| Row::new(label, pence)).collect();
        Self { question: question.to_owned(), expected: Expected::Rows(rows) }
    }

    pub fn refusal(question: &str) -> Self {
        Self { question: question.to_owned(), expected: Expected::Refusal }
    }
}
