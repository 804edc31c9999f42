//! What is kept of a conversation between questions.

use std::fmt;

use super::tokens;

/// One question and its answer.
#[derive(Debug, Clone, PartialEq)]
pub struct Turn {
    pub question: String,
    pub answer: String,
}

/// The latest turns word for word, oldest first, and a summary of those before them.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Memory {
    pub summary: String,
    pub turns: Vec<Turn>,
}

impl Turn {
    /// What it costs to send this turn again.
    pub fn tokens(&self) -> usize {
        tokens(&self.to_string())
    }
}

impl fmt::Display for Turn {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Asked: {}\nAnswered: {}", self.question, self.answer)
    }
}

/// The notes that go into the next question's system prompt.
impl fmt::Display for Memory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.summary.is_empty() {
            writeln!(f, "Earlier: {}", self.summary)?;
        }
        self.turns.iter().try_for_each(|turn| writeln!(f, "{turn}"))
    }
}
