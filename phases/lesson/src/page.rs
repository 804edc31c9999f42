//! Prints a lesson so that it reads like a notebook.

use std::fmt::Display;
use std::io::Write;

use till_agent::Stop;

pub(crate) const WIDTH: usize = 100;
const LABEL_WIDTH: usize = 11;

pub(crate) fn title(text: &str) {
    line(&format!("{text}\n{}", "═".repeat(WIDTH)));
}

/// Begins a section.
pub fn heading(text: &str) {
    line(&format!("\n── {text} {}", "─".repeat(WIDTH.saturating_sub(text.chars().count() + 4))));
}

/// A paragraph in the lesson's own voice.
pub fn say(text: impl Display) {
    line(&wrap(&text.to_string(), WIDTH).join("\n"));
}

/// Something that an agent, a tool or the data said, beside its label.
pub fn show(label: &str, text: impl Display) {
    let indent = format!("\n  {:LABEL_WIDTH$} ", "");
    let text = wrap(&text.to_string(), WIDTH - LABEL_WIDTH - 3).join(&indent);
    line(&format!("  {label:<LABEL_WIDTH$} {text}"));
}

/// An agent's answer, or why it has none. Neither ends a lesson.
pub fn answer(outcome: &Result<String, Stop>) -> String {
    outcome.clone().unwrap_or_else(|stop| format!("(no answer: {stop})"))
}

/// Control characters are dropped, so that a model's text cannot drive the terminal.
pub(crate) fn line(text: &str) {
    let text: String = text.chars().filter(|&c| !c.is_control() || c == '\n').collect();
    let _ = writeln!(std::io::stdout(), "{text}");
}

pub(crate) fn wrap(text: &str, width: usize) -> Vec<String> {
    let mut lines = Vec::new();
    for paragraph in text.lines() {
        let mut line = String::new();
        for word in paragraph.split_inclusive(' ') {
            if !line.is_empty() && line.chars().count() + word.trim_end().chars().count() > width {
                lines.push(std::mem::take(&mut line).trim_end().to_owned());
            }
            line.push_str(word);
        }
        lines.push(line);
    }
    lines
}
