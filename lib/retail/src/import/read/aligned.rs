//! Text whose columns are lined up with spaces, and whose cells may be empty or hold spaces themselves.

use crate::import::grid::Row;

const MAX_SPANS: usize = 200;

/// A line with text across a boundary stays whole, so that it is rejected instead of misread.
pub(super) fn split(line: &str, starts: &[usize], row: &mut Row) {
    let letters: Vec<_> = line.char_indices().collect();
    let is_space = |position: usize| letters.get(position).is_none_or(|&(_, letter)| letter == ' ');
    if starts.iter().any(|&start| !is_space(start) && !is_space(start - 1)) {
        return row.push(line);
    }
    let mut from = 0;
    for &start in starts {
        let to = letters.get(start).map_or(line.len(), |&(offset, _)| offset);
        row.push(&line[from..to]);
        from = to;
    }
    row.push(&line[from..]);
}

/// Where the columns may start if the header is on the given line: once for text that is aligned to the left,
/// and once for text aligned to the right.
pub(super) fn boundaries(head: &[u8], header_line: u64) -> Vec<Vec<usize>> {
    let spans = spans(head, header_line);
    if spans.len() > MAX_SPANS {
        return Vec::new();
    }
    let starts = |is_left: bool| {
        let mut spans = spans.clone();
        while let Some(left) = loosest_pair(&spans, is_left) {
            let right = spans.remove(left + 1);
            spans[left].join(&right);
        }
        // Values grow towards a gutter from either side, so the boundary lies in its middle.
        spans.windows(2).map(|pair| (pair[0].end + pair[1].start).div_ceil(2)).collect()
    };
    vec![starts(true), starts(false)]
}

/// What lies between gutters that run from the header all the way down.
fn spans(head: &[u8], header_line: u64) -> Vec<Span> {
    let lines = head.split(|&byte| byte == b'\n').skip(header_line.saturating_sub(1) as usize);
    let mut lines =
        lines.filter(|line| line.iter().any(u8::is_ascii_alphanumeric)).map(String::from_utf8_lossy);
    let header: Vec<bool> = lines.next().unwrap_or_default().chars().map(|letter| letter != ' ').collect();
    let mut body = vec![false; header.len()];
    for line in lines {
        body.resize(body.len().max(line.chars().count()), false);
        line.chars().zip(&mut body).for_each(|(letter, used)| *used |= letter != ' ');
    }
    let mut spans: Vec<Span> = Vec::new();
    for (start, filled) in body.into_iter().enumerate() {
        let next = Span { start, end: start + 1, named: header.get(start) == Some(&true), filled };
        match spans.last_mut() {
            _ if !next.named && !next.filled => {}
            Some(span) if span.end == start => span.join(&next),
            _ => spans.push(next),
        }
    }
    spans
}

/// A word of a heading with nothing under it, or of a value with nothing over it, joins its nearer neighbour.
/// Gives the first of the two spans to join next.
fn loosest_pair(spans: &[Span], is_left: bool) -> Option<usize> {
    let gap = |left: usize| {
        let (a, b) = (&spans[left], &spans[left + 1]);
        let gap = b.start - a.end;
        (!a.named || !b.named || (gap == 1 && !(a.filled && b.filled))).then_some((gap, left))
    };
    let pairs = (0..spans.len().saturating_sub(1)).filter_map(gap);
    pairs
        .min_by_key(|&(gap, left)| (gap, if is_left { left } else { spans.len() - left }))
        .map(|(_, left)| left)
}

#[derive(Clone)]
struct Span {
    start: usize,
    end: usize,
    named: bool,
    filled: bool,
}

impl Span {
    fn join(&mut self, right: &Self) {
        self.end = right.end;
        self.named |= right.named;
        self.filled |= right.filled;
    }
}
