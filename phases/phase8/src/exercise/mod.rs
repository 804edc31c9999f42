//! The checker of the exercise. Your work goes in `starter.rs`.

mod solution;
mod starter;

use till_lesson::Checker;

pub fn check(checker: &Checker) {
    let supports = if checker.is_solution() { solution::supports } else { starter::supports };
    let cell = 7_899_978.983;
    checker.equal("the figure to the penny", supports(cell, "7,899,978.98"), true);
    checker.equal("a penny out", supports(cell, "7,899,978.99"), false);
    checker.equal("rounded to millions", supports(cell, "7.9M"), true);
    checker.equal("rounded wrongly", supports(cell, "7.8M"), false);
    checker.equal("rounded to thousands", supports(cell, "7,900k"), true);
    checker.equal("more digits claim more precision", supports(cell, "7.90000M"), false);
    checker.equal("text is no figure", supports(cell, "lots"), false);
}
