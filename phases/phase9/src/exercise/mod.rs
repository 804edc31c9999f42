//! The checker of the exercise. Your work goes in `starter.rs`.

mod solution;
mod starter;

use till_lesson::Checker;

pub fn check(checker: &Checker) {
    let may_ship = if checker.is_solution() { solution::may_ship } else { starter::may_ship };
    let baseline = "RRRRRRRRMW";
    checker.equal("no change passes", may_ship(baseline, baseline, 0.15), true);
    checker.equal("one more refusal is within the tolerance", may_ship(baseline, "MRRRRRRRMW", 0.15), true);
    checker.equal("two more are not", may_ship(baseline, "MMRRRRRRMW", 0.15), false);
    checker.equal("one new wrong answer fails", may_ship(baseline, "WRRRRRRRMW", 0.15), false);
    checker.equal("also if another case was mended", may_ship(baseline, "WRRRRRRRRR", 0.15), false);
    checker.equal("a refusal that turned wrong fails", may_ship(baseline, "RRRRRRRRWW", 0.15), false);
}
