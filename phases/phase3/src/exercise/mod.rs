//! The checker of the exercise. Your work goes in `starter.rs`.

mod solution;
mod starter;

use till_lesson::Checker;

pub fn check(checker: &Checker) {
    let waves = if checker.is_solution() { solution::waves } else { starter::waves };
    checker.equal("independent steps share a wave", waves(&[&[], &[]]), Some(vec![vec![0, 1]]));
    checker.equal("a step waits for what it needs", waves(&[&[], &[0]]), Some(vec![vec![0], vec![1]]));
    let diamond = Some(vec![vec![0], vec![1, 2], vec![3]]);
    checker.equal("steps start as early as they can", waves(&[&[], &[0], &[0], &[1, 2]]), diamond);
    checker.equal("a cycle is refused", waves(&[&[1], &[0]]), None);
    checker.equal("so is a step that does not exist", waves(&[&[], &[7]]), None);
}
