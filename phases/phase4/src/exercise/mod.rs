//! The checker of the exercise. Your work goes in `starter.rs`.

mod solution;
mod starter;

use till_lesson::Checker;

pub fn check(checker: &Checker) {
    let fitting = if checker.is_solution() { solution::fitting } else { starter::fitting };
    let turns = [("a", 50), ("b", 10), ("c", 40), ("d", 30)];
    checker.equal("all turns stay if they fit", fitting(&turns, 130), vec!["a", "b", "c", "d"]);
    checker.equal("the oldest go first, and the order is kept", fitting(&turns, 80), vec!["b", "c", "d"]);
    checker.equal("no turn is skipped to fit an older one", fitting(&turns, 45), vec!["d"]);
    checker.equal("the latest turn stays, whatever it costs", fitting(&turns, 5), vec!["d"]);
    checker.equal("a new conversation has nothing to send", fitting(&[], 100), vec![]);
}
