use std::sync::{Condvar, Mutex};
use std::time::Duration;

use super::trial::{is_blocked, is_error};
use super::{Checked, Trial, same};
use crate::kit::*;

tasks! { 3,
    waves: "Repeat: take every step that is not done and whose needs all are. If there is none, the plan is impossible.",
    plan: "The closure gives `Ok(())` or the text that the model will read. `parts.waves(..).map(drop)` has that type.",
    run_plan: "In each wave, spawn all the threads into a `Vec` first, and join them in a second loop.",
    merge: "Zip the steps with the results, and build two strings: one for the model, one that you append yourself.",
}

fn steps(trial: &mut Trial, needs: &[&[usize]]) -> Vec<Step> {
    needs.iter().map(|needs| Step { question: trial.word(), needs: needs.to_vec() }).collect()
}

fn waves(trial: &mut Trial) -> Checked {
    // The waves are drawn first, and the plan is built to fit them.
    for _ in 0..20 {
        let mut order: Vec<usize> = (0..trial.rng.usize(4..9)).collect();
        trial.rng.shuffle(&mut order);
        let mut plan = steps(trial, &vec![&[][..]; order.len()]);
        let mut expected: Vec<Vec<usize>> = Vec::new();
        while !order.is_empty() {
            let mut wave: Vec<_> = order.drain(..trial.rng.usize(1..=order.len().min(3))).collect();
            wave.sort();
            for &step in &wave {
                let sure = expected.last().and_then(|last| trial.rng.choice(last)).copied();
                let others = expected.iter().flatten().filter(|&&it| Some(it) != sure && trial.rng.bool());
                plan[step].needs = others.copied().chain(sure).collect();
            }
            expected.push(wave);
        }
        trial.scene(format!("steps that need {:?}", plan.iter().map(|step| &step.needs).collect::<Vec<_>>()));
        same("The waves", trial.parts.waves(&plan), Ok(expected))?;
    }
    for needs in [&[&[][..], &[2], &[1]][..], &[&[0]], &[&[], &[7]]] {
        trial.scene(format!("an impossible plan, whose steps need {needs:?}"));
        let plan = steps(trial, needs);
        is_error(trial.parts.waves(&plan), &[])?;
    }
    Ok(())
}

fn plan(trial: &mut Trial) -> Checked {
    let written = |steps: &[Step]| {
        let steps: Vec<_> =
            steps.iter().map(|it| json!({ "question": it.question, "needs": it.needs })).collect();
        json!({ "steps": steps }).to_string()
    };
    let (question, good) = (trial.word(), steps(trial, &[&[], &[], &[0], &[1], &[2, 3]]));
    for (scene, needs) in
        [("no steps", &[][..]), ("six steps", &[&[][..]; 6]), ("a cycle", &[&[1][..], &[0]])]
    {
        trial.scene(format!("a plan with {scene}, and then a good one"));
        let bad = steps(trial, needs);
        let planner = trial.saying(&[&written(&bad), &written(&good)]);
        same("The plan", trial.parts.plan(&planner.model, &question), Ok(good.clone()))?;
        same("The planner's prompt", planner.request(0).pop(), Some(Message::user(&question)))?;
    }
    Ok(())
}

fn run_plan(trial: &mut Trial) -> Checked {
    let (plan, secret) = (steps(trial, &[&[2], &[], &[], &[0, 1], &[]]), trial.word());
    let cycle = steps(trial, &[&[1], &[0]]);
    let answer = |at: usize| format!("{secret}{at}");
    let play = |scene: &str, plan: &[Step], work: &(dyn Fn(usize) -> Result<String, Stop> + Sync)| {
        trial.scene(format!(
            "{scene}; the steps need {:?}",
            plan.iter().map(|step| &step.needs).collect::<Vec<_>>()
        ));
        let prompts = Mutex::new(vec![None; plan.len()]);
        let results = trial.parts.run_plan(plan, &|prompt| {
            trial.note(format!("worker({prompt:?})"));
            let at = plan.iter().position(|step| prompt.starts_with(&step.question));
            let at = at.ok_or_else(|| Stop::Model("a prompt must begin with its step's question".into()))?;
            lock(&prompts)[at] = Some(prompt.to_owned());
            work(at)
        });
        (results, lock(&prompts).clone())
    };

    let (results, prompts) = play("every step succeeds", &plan, &|at| Ok(answer(at)));
    same("The results", results, (0..5).map(|at| Ok(answer(at))).collect())?;
    for (at, prompt) in prompts.iter().flatten().enumerate() {
        let told: Vec<_> = (0..5).filter(|&other| prompt.contains(&answer(other))).collect();
        same(&format!("The steps whose answers step {at} was given"), &told, &plan[at].needs)?;
    }

    let (results, prompts) =
        play("step 2 fails", &plan, &|at| if at == 2 { Err(Stop::TurnLimit) } else { Ok(answer(at)) });
    same(
        "Which steps ran",
        prompts.iter().map(Option::is_some).collect(),
        vec![false, true, true, false, true],
    )?;
    same(
        "The results of steps 1 and 2",
        results.get(1..3),
        Some(&[Ok(answer(1)), Err(Stop::TurnLimit)][..]),
    )?;
    is_blocked(results[0].clone(), &[])?;

    let (results, prompts) = play("an impossible plan", &cycle, &|at| Ok(answer(at)));
    same("The prompts, and the number of results", (prompts, results.len()), (vec![None, None], 2))?;
    is_blocked(results[0].clone(), &[])?;

    let (arrived, change) = (Mutex::new(0), Condvar::new());
    let (results, _) =
        play("a barrier that opens only when the first wave's three steps are all at it", &plan, &|at| {
            *lock(&arrived) += 1;
            change.notify_all();
            match change.wait_timeout_while(lock(&arrived), Duration::from_secs(3), |arrived| *arrived < 3) {
                Ok((_, wait)) if !wait.timed_out() => Ok(answer(at)),
                _ => Err(Stop::TurnLimit),
            }
        });
    ensure!(
        results.iter().all(Result::is_ok),
        "A step waited alone. Start a whole wave before you join any thread."
    );
    Ok(())
}

fn merge(trial: &mut Trial) -> Checked {
    let ([question, first, last, merged], plan) = (trial.words(), steps(trial, &[&[], &[], &[]]));
    let play = |scene: &str, results: [Result<&String, Stop>; 3]| {
        trial.scene(scene);
        let writer = trial.saying(&[&merged]);
        (trial.parts.merge(&writer.model, &question, &plan, &results.map(|result| result.cloned())), writer)
    };

    let (outcome, writer) = play("every step has an answer", [Ok(&first), Ok(&first), Ok(&last)]);
    same("The answer", outcome.map(|answer| answer.trim().to_owned()), Ok(merged.clone()))?;
    writer.was_told(
        0,
        &[("the question", &question), ("the first answer", &first), ("the last answer", &last)],
    )?;

    let (outcome, _) =
        play("one step failed, and the model does not say so", [Ok(&first), Err(Stop::TurnLimit), Ok(&last)]);
    let is_honest =
        outcome.as_ref().is_ok_and(|answer| answer.contains(&merged) && answer.contains(&plan[1].question));
    ensure!(
        is_honest,
        "{outcome:?} should hold the model's text and the failed step's question, {:?}.",
        plan[1].question
    );

    let (outcome, writer) = play("every step failed", [(); 3].map(|()| Err(Stop::TurnLimit)));
    is_blocked(outcome, &[])?;
    same("The model calls", writer.calls(), 0)
}
