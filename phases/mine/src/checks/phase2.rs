use std::cell::RefCell;

use super::trial::{OUTAGE, has_schema, is_blocked, is_error, spy, verdict};
use super::{Checked, Trial, same};
use crate::kit::*;

tasks! { 2,
    ask_json: "Write a helper from text to `Result<Value, String>`, with `find('{')`, `rfind('}')` and `text.get(start..=end)`. \
        Then a parse error and an error from `accept` can take the same path.",
    review: "Keep the next prompt in a variable outside the loop. `?` after `attempt(..)` and after `parts.typed(..)` \
        is all that it takes to fail closed.",
    as_tool: "Clone the name before the closure takes the agent, and copy `parts` with `let parts = *parts;`.",
}

fn ask_json(trial: &mut Trial) -> Checked {
    let [system, prompt, field, colour, complaint] = trial.words();
    let schema = json!({ "type": "object", "required": [field] });
    let good = json!({ &field: { "colour": colour } });
    let text = good.to_string();
    let play = |scene: &str, replies: &[&str]| {
        trial.scene(scene);
        let actor = trial.saying(replies);
        let accept = |value: &Value| value.get(&field).map(drop).ok_or_else(|| complaint.clone());
        (trial.parts.ask_json(&actor.model, &system, &prompt, &schema, &accept), actor)
    };

    let (outcome, actor) = play("good JSON at once", &[&text]);
    same("The outcome", outcome, Ok(good.clone()))?;
    actor.was_told(0, &[("the system prompt", &system), ("the schema", &field)])?;
    same("The request's last message", actor.request(0).pop(), Some(Message::user(&prompt)))?;

    let (outcome, actor) =
        play("JSON inside prose and a code fence", &[&format!("Voilà!\n```json\n{text}\n```\nEnjoy.")]);
    same("The outcome", outcome, Ok(good.clone()))?;
    same("The model calls", actor.calls(), 1)?;

    let (outcome, actor) =
        play("junk, then JSON that is refused, then good JSON", &["} so sorry {", r#"{"n": 1}"#, &text]);
    same("The outcome", outcome, Ok(good))?;
    actor.was_told(
        2,
        &[("the prompt", &prompt), ("the model's own reply", r#"{"n": 1}"#), ("the error", &complaint)],
    )?;
    same(
        "The role of the message with the error",
        actor.request(2).pop().map(|it| it.role),
        Some(Role::User),
    )?;

    for junk in ["I would rather not.", r#"{"n": 1}"#] {
        let (outcome, actor) = play("a model that never gets it right", &[junk]);
        ensure!(
            matches!(outcome, Err(Stop::BadOutput(_))),
            "That should be a Stop::BadOutput, but it gave {outcome:?}."
        );
        same("The model calls", actor.calls(), 3)?;
    }

    let (outcome, actor) = play("a model that is down", &[]);
    same("The outcome", outcome, Err(Stop::Model(OUTAGE.into())))?;
    same("The model calls", actor.calls(), 1)
}

fn review(trial: &mut Trial) -> Checked {
    let [question, evidence, answer, first_reason, last_reason] = trial.words();
    let work = |number: usize| Work {
        answer: format!("{answer}{number}"),
        evidence: format!("{evidence}{number}"),
        rows: vec![],
    };
    let (yes, no, still_no) =
        (verdict(true, ""), verdict(false, &first_reason), verdict(false, &last_reason));
    let play = |scene: &str, verdicts: &[&str]| {
        trial.scene(scene);
        let (critic, prompts) = (trial.saying(verdicts), RefCell::new(Vec::new()));
        let outcome = trial.parts.review(&critic.model, &question, &|prompt| {
            trial.note(format!("attempt({prompt:?})"));
            prompts.borrow_mut().push(prompt.to_owned());
            Ok(work(prompts.borrow().len()))
        });
        (outcome, critic, prompts.into_inner())
    };

    let (outcome, critic, prompts) = play("approved at once", &[&yes]);
    same("The outcome", outcome, Ok(work(1)))?;
    same("The prompts of the attempts", prompts, vec![question.clone()])?;
    critic.was_told(
        0,
        &[("the question", &question), ("the evidence", &work(1).evidence), ("the answer", &work(1).answer)],
    )?;

    let (outcome, critic, prompts) = play("approved on the last try", &[&no, &still_no, &yes]);
    same("The outcome", outcome, Ok(work(3)))?;
    for (prompt, reason) in prompts[1..].iter().zip([&first_reason, &last_reason]) {
        ensure!(
            prompt.contains(&question) && prompt.contains(reason),
            "{prompt:?} should hold the question and {reason:?}."
        );
    }
    critic.was_told(2, &[("the question", &question), ("the latest evidence", &work(3).evidence)])?;

    let (outcome, _, prompts) = play("never approved", &[&no, &no, &still_no]);
    is_blocked(outcome, &[&last_reason])?;
    same("The attempts", prompts.len(), 3)?;

    is_error(play("no verdict on the last try", &[&no, &no, "Approved, I suppose."]).0, &[])?;
    same("The outcome", play("a critic that is down", &[]).0, Err(Stop::Model(OUTAGE.into())))?;

    trial.scene("an attempt that fails");
    same(
        "The outcome",
        trial.parts.review(&trial.saying(&[&yes]).model, &question, &|_| Err(Stop::TurnLimit)),
        Err(Stop::TurnLimit),
    )
}

fn as_tool(trial: &mut Trial) -> Checked {
    let [name, description, task, next_task, secret, answer] = trial.words();
    let looking = Message::calling([ToolCall::new("a", "files", "{}")]);
    let tool_of = |model: &Model| {
        trial.parts.as_tool(
            Agent::new(&name, "Be brief.", model.clone(), vec![spy("files", Ok(&secret)).0]),
            &description,
        )
    };

    trial.scene("a task for an agent that uses a tool of its own");
    let helper = trial.playing(vec![looking.clone(), Message::assistant(&answer)]);
    let tool = tool_of(&helper.model);
    same("The tool's name and description", (&tool.name, &tool.description), (&name, &description))?;
    has_schema(&tool, &[("task", "string")], true)?;
    same("The result, which is the answer alone", tool.run(json!({ "task": task })), Ok(answer))?;
    same("The helper's question", helper.request(0).pop(), Some(Message::user(&task)))?;
    let _ = tool.run(json!({ "task": next_task }));
    ensure!(!helper.read(2).contains(&task), "The second task should begin a new conversation.");

    trial.scene("a call with no task");
    is_error(tool.run(json!({ "job": task })), &[])?;
    same("The helper's model calls since", helper.calls() - 3, 0)?;

    trial.scene("a helper that runs out of turns");
    is_error(
        tool_of(&trial.playing(vec![looking]).model).run(json!({ "task": task })),
        &[&Stop::TurnLimit.to_string()],
    )
}
