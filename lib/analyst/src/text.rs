//! Shortening of text that goes into prompts, memory and status lines.

/// `text` on one line, cut to `max_chars`.
pub(crate) fn clip(text: &str, max_chars: usize) -> String {
    let mut line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    if let Some((end, _)) = line.char_indices().nth(max_chars) {
        line.truncate(end);
        line.push('…');
    }
    line
}
