//! A wrong answer that the checker must catch.
//!
//! It takes the number of needs for the wave, and refuses any need for a later step.

pub fn waves(needs: &[&[usize]]) -> Option<Vec<Vec<usize>>> {
    let mut waves: Vec<Vec<usize>> = Vec::new();
    for (step, needs) in needs.iter().enumerate() {
        if needs.iter().any(|&n| n >= step) {
            return None;
        }
        if waves.len() <= needs.len() {
            waves.resize(needs.len() + 1, Vec::new());
        }
        waves[needs.len()].push(step);
    }
    Some(waves)
}
