//! The checker of the warm-up. Your work goes in `starter.rs`.

mod solution;
mod starter;
mod wrong;

use till_lesson::Checker;

/// What an order line counts as.
#[derive(Debug, PartialEq)]
pub enum Kind {
    Adjustment,
    Charge,
    Return,
    Sale,
}

pub fn check(checker: &Checker) {
    let kind_of = checker.pick([starter::kind_of, solution::kind_of, wrong::kind_of]);
    checker.equal("goods going out are a sale", kind_of("22423", 2, 12.75), Kind::Sale);
    checker.equal("a negative quantity is a return", kind_of("22423", -2, 12.75), Kind::Return);
    checker.equal("so is a negative price", kind_of("22423", 1, -12.75), Kind::Return);
    checker.equal("postage is a charge", kind_of("POST", 1, 18.0), Kind::Charge);
    checker.equal("refunded postage is still a charge", kind_of("POST", -1, 18.0), Kind::Charge);
    checker.equal("codes ignore case and outer spaces", kind_of(" post", 1, 18.0), Kind::Charge);
    checker.equal("a write-off has no price, and is no return", kind_of("22423", -40, 0.0), Kind::Adjustment);
    checker.equal("nor has a gift", kind_of("22423", 3, 0.0), Kind::Adjustment);
    checker.equal("the first test that fits decides", kind_of("POST", 1, 0.0), Kind::Adjustment);
    checker.equal("a poster is not postage", kind_of("POSTER", 1, 4.5), Kind::Sale);
}
