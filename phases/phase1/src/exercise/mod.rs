//! The checker of the exercise. Your work goes in `starter.rs`.

mod solution;
mod starter;

use till_lesson::Checker;

/// Each product with the units on its shelf.
pub const STOCK: [(&str, u32); 3] = [("tea", 12), ("coffee", 30), ("cocoa", 0)];

pub fn check(checker: &Checker) {
    let in_stock = if checker.is_solution() { solution::in_stock } else { starter::in_stock };
    checker.equal("a known product has its count", in_stock("tea"), Ok(12));
    checker.equal("a true zero is no error", in_stock("cocoa"), Ok(0));
    checker.equal("case and outer spaces do not matter", in_stock(" Coffee"), Ok(30));
    let error = in_stock("chai").err().unwrap_or_default();
    checker.check("an unknown product is an error that names it", error.contains("chai"));
    checker.check("the error lists every valid choice", STOCK.iter().all(|(name, _)| error.contains(name)));
}
