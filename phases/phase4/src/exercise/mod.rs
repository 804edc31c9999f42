//! The checker of the warm-up. Your work goes in `starter.rs`.

mod solution;
mod starter;
mod wrong;

use till_lesson::Checker;

pub fn check(checker: &Checker) {
    let fitting = checker.pick([starter::fitting, solution::fitting, wrong::fitting]);
    let turns = [("a", 50), ("b", 10), ("c", 40), ("d", 30)];
    checker.equal("all turns stay if they fit", fitting(&turns, 130), vec!["a", "b", "c", "d"]);
    checker.equal("the oldest go first, and the order is kept", fitting(&turns, 80), vec!["b", "c", "d"]);
    checker.equal("no turn is skipped to fit an older one", fitting(&turns, 45), vec!["d"]);
    checker.equal("the latest turn stays, whatever it costs", fitting(&turns, 5), vec!["d"]);
    checker.equal("a new conversation has nothing to send", fitting(&[], 100), vec![]);
    let names = ["a", "b", "c", "d", "e"];
    let equal_turns = [1, 7, 300].into_iter().flat_map(|size| (1..=5).map(move |kept| (size, kept)));
    let cases = equal_turns.map(|(size, kept)| {
        let (turns, budget) = (names.map(|name| (name, size)), size * kept as u32);
        ((turns, budget), fitting(&turns, budget), names[5 - kept..].to_vec())
    });
    checker.all_equal("each turn's own size counts", cases);
}
