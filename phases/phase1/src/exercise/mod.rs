//! The checker of the warm-up. Your work goes in `starter.rs`.

mod solution;
mod starter;
mod wrong;

use till_lesson::Checker;

/// Each product with the units on its shelf.
pub const STOCK: [(&str, u32); 3] = [("tea", 12), ("coffee", 30), ("cocoa", 0)];

pub fn check(checker: &Checker) {
    let in_stock = checker.pick([starter::in_stock, solution::in_stock, wrong::in_stock]);
    checker.equal("a known product has its count", in_stock("tea"), Ok(12));
    checker.equal("a true zero is no error", in_stock("cocoa"), Ok(0));
    checker.equal("case and outer spaces do not matter", in_stock(" Coffee"), Ok(30));
    let error = in_stock("chai").err().unwrap_or_default();
    checker.check("an unknown product is an error that names it", error.contains("chai"));
    checker.check("the error lists every valid choice", STOCK.iter().all(|(name, _)| error.contains(name)));
    let spellings = STOCK.map(|(name, units)| (format!("{} ", name.to_uppercase()), units));
    checker.all_equal(
        "every product is found",
        spellings.iter().map(|(name, units)| (name, in_stock(name), Ok(*units))),
    );
    let is_refused = |name| in_stock(name).is_err_and(|error| error.contains(name));
    let near_misses = ["steak", "te", "teapot", "iced coffee"];
    checker.all_equal(
        "a similar name is another product",
        near_misses.map(|name| (name, is_refused(name), true)),
    );
}
