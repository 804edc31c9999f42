//! The checker of the warm-up. Your work goes in `starter.rs`.

mod solution;
mod starter;
mod wrong;

use till_lesson::Checker;

pub fn check(checker: &Checker) {
    let waves = checker.pick([starter::waves, solution::waves, wrong::waves]);
    checker.equal("independent steps share a wave", waves(&[&[], &[]]), Some(vec![vec![0, 1]]));
    checker.equal("a step waits for what it needs", waves(&[&[], &[0]]), Some(vec![vec![0], vec![1]]));
    let diamond = Some(vec![vec![0], vec![1, 2], vec![3]]);
    checker.equal("steps start as early as they can", waves(&[&[], &[0], &[0], &[1, 2]]), diamond);
    checker.equal("a cycle is refused", waves(&[&[1], &[0]]), None);
    checker.equal("so is a step that does not exist", waves(&[&[], &[7]]), None);
    let chain = Some(vec![vec![0], vec![1], vec![2]]);
    checker.equal("a chain has a wave for each step", waves(&[&[], &[0], &[1]]), chain);
    checker.equal("a step may need a later one", waves(&[&[1], &[]]), Some(vec![vec![1], vec![0]]));
    let joined = Some(vec![vec![0, 1], vec![2, 3]]);
    checker.equal("two needs can be met in one wave", waves(&[&[], &[], &[0, 1], &[0]]), joined);
    checker.equal("a step cannot need itself", waves(&[&[0]]), None);
}
