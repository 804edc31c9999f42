//! The checker of the exercise. Your work goes in `starter.rs`.

mod solution;
mod starter;

use till_lesson::Checker;

/// A call to a tool: its name and its arguments.
pub type Call = (&'static str, serde_json::Value);

pub fn check(checker: &Checker) {
    let may_run = if checker.is_solution() { solution::may_run } else { starter::may_run };
    let export = |rows: u32| ("export", serde_json::json!({ "rows": rows }));
    let mut approved = vec![export(50)];
    checker.equal("other arguments are not approved", may_run(&mut approved, &export(5_000)), false);
    let delete = ("delete", export(50).1);
    checker.equal("nor is another tool", may_run(&mut approved, &delete), false);
    checker.equal("the approved call runs", may_run(&mut approved, &export(50)), true);
    checker.equal("but only once", may_run(&mut approved, &export(50)), false);
    let mut twice = vec![export(50), export(50)];
    checker.equal(
        "two approvals allow two calls",
        [0; 3].map(|_| may_run(&mut twice, &export(50))),
        [true, true, false],
    );
}
