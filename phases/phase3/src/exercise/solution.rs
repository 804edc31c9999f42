//! One solution to the exercise.

/// Groups steps into waves that can each run at once. `needs[i]` lists the steps that step `i` waits for.
/// A model wrote the plan, so it may be impossible: then the result is `None`.
pub fn waves(needs: &[&[usize]]) -> Option<Vec<Vec<usize>>> {
    let (mut waves, mut done) = (Vec::new(), Vec::new());
    while done.len() < needs.len() {
        let is_ready =
            |step: &usize| !done.contains(step) && needs[*step].iter().all(|need| done.contains(need));
        let wave: Vec<usize> = (0..needs.len()).filter(is_ready).collect();
        if wave.is_empty() {
            return None;
        }
        done.extend_from_slice(&wave);
        waves.push(wave);
    }
    Some(waves)
}
