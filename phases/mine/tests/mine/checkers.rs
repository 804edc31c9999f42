//! For every task: the starter fails, the solution passes, and plausible wrong solutions fail.

use mine::checks::{CAPSTONE, Outcome, Progress, Task, phase_name, tasks};
use mine::kit::Parts;

fn is_untouched(task: &Task) -> bool {
    let file = format!("{}/src/yours/{}.rs", env!("CARGO_MANIFEST_DIR"), phase_name(task.phase));
    std::fs::read_to_string(file)
        .expect("each phase has a file")
        .contains(&format!("{{\n    todo!(\"{}\")\n}}", task.name))
}

#[test]
fn an_untouched_starter_fails_its_checker() {
    for task in tasks().filter(|task| is_untouched(task)) {
        assert_eq!(task.check(&Parts::YOURS, &Parts::REFERENCE, 1), Outcome::NotStarted, "{}", task.name);
    }
}

#[test]
#[ignore = "a learner's own work fails it"]
fn no_answer_has_been_committed_in_a_starter() {
    let touched: Vec<_> = tasks().filter(|task| !is_untouched(task)).map(|task| task.name).collect();

    assert_eq!(touched, Vec::<&str>::new());
}

#[test]
fn the_reference_solutions_pass_on_any_seed() {
    for seed in 0..20 {
        for (task, outcome) in Progress::of(&Parts::REFERENCE, CAPSTONE, seed).outcomes {
            assert_eq!(outcome, Outcome::Passed, "{} with seed {seed}", task.name);
        }
    }
}

#[test]
fn every_task_has_two_wrong_solutions_that_its_checker_catches() {
    let all = crate::wrong::all();
    for task in tasks() {
        let own: Vec<_> = all.iter().filter(|wrong| wrong.task == task.name).collect();
        assert!(own.len() >= 2, "{} has {} wrong solutions", task.name, own.len());
        for (wrong, seed) in own.iter().flat_map(|wrong| [(wrong, 1), (wrong, 2)]) {
            let outcome = task.check(&wrong.parts, &Parts::REFERENCE, seed);
            // The scene shows that it was caught for its own mistake, and not for a slip in writing it.
            let is_caught = matches!(&outcome, Outcome::Failed { scene, .. } if scene.contains(wrong.scene));
            assert!(is_caught, "a `{}` that {}, with seed {seed}: {outcome:#?}", task.name, wrong.mistake);
        }
    }
}

#[test]
fn a_failing_task_gets_a_stand_in_and_does_not_hold_up_later_ones() {
    let candidate = Parts { revenue: |lines| lines[lines.len()].pence, ..Parts::REFERENCE };

    let progress = Progress::of(&candidate, 1, 1);

    let Outcome::Failed { reason, .. } = &progress.outcomes[0].1 else { panic!("the panic went unnoticed") };
    assert!(reason.contains("index out of bounds") && reason.contains("checkers.rs"), "{reason}");
    assert_eq!(progress.passed().count(), progress.outcomes.len() - 1);
    assert_eq!(progress.parts.revenue(&mine::kit::shop::lines()), 18_050);
}
