//! The checker of the warm-up. Your work goes in `starter.rs`.

mod solution;
mod starter;
mod wrong;

use till_lesson::Checker;

/// A call to a tool: its name and its arguments.
pub type Call = (&'static str, serde_json::Value);

pub fn check(checker: &Checker) {
    let may_run = checker.pick([starter::may_run, solution::may_run, wrong::may_run]);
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
    let to = |address: &str| ("export", serde_json::json!({ "rows": 50, "to": address }));
    checker.equal("every argument counts", may_run(&mut vec![to("accounts")], &to("a stranger")), false);
    checker.equal("a smaller call is another call", may_run(&mut vec![export(50)], &export(5)), false);
    let mut both = vec![export(5), export(50)];
    may_run(&mut both, &export(50));
    checker.equal("a call uses up its own approval only", both, vec![export(5)]);
}
