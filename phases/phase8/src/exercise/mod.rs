//! The checker of the warm-up. Your work goes in `starter.rs`.

mod solution;
mod starter;
mod wrong;

use till_lesson::Checker;

pub fn check(checker: &Checker) {
    let supports = checker.pick([starter::supports, solution::supports, wrong::supports]);
    let cell = 7_899_978.983;
    checker.equal("the figure to the penny", supports(cell, "7,899,978.98"), true);
    checker.equal("a penny out", supports(cell, "7,899,978.99"), false);
    checker.equal("rounded to millions", supports(cell, "7.9M"), true);
    checker.equal("rounded wrongly", supports(cell, "7.8M"), false);
    checker.equal("rounded to thousands", supports(cell, "7,900k"), true);
    checker.equal("more digits claim more precision", supports(cell, "7.90000M"), false);
    checker.equal("text is no figure", supports(cell, "lots"), false);
    // The standard library's own rounding says what is honest, and a tenth more is not.
    let units = [("", 1.0), ("k", 1e3), ("M", 1e6)];
    let figures =
        [1_234_567.82, 86_421.37, 20_960_111.04].into_iter().flat_map(|cell| units.map(|unit| (cell, unit)));
    let cases = figures.flat_map(|(cell, (suffix, scale))| {
        [(0.0, true), (0.1, false)].map(|(error, is_honest)| {
            let typed = format!("{:.1}{suffix}", cell / scale + error);
            ((cell, typed.clone()), supports(cell, &typed), is_honest)
        })
    });
    checker.all_equal("any cell, in any unit", cases);
}
