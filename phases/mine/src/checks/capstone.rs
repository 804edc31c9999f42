use super::phase7::person;
use super::trial::{Actor, has_schema, is_blocked, is_error, verdict};
use super::{Checked, Trial, same};
use crate::kit::*;
use crate::script;

tasks! { 10,
    pipeline: "The worker is a closure, and its attempt is another: `parts.review(&team.critic, prompt, &|prompt| parts.work(..))`.",
    librarian: "Both tools begin by finding the book, so write that once. Each closure needs its own clone of the shelf.",
}

fn pipeline(trial: &mut Trial) -> Checked {
    let (mut lines, counted) = super::phase0::export(trial);
    // The script knows a country by its capital letter.
    lines.iter_mut().for_each(|line| line.country.make_ascii_uppercase());
    let (parts, reason, place) = (trial.parts, trial.word(), &counted[trial.rng.usize(..4)].country);
    let revenue = |keep: &dyn Fn(&Line) -> bool| {
        shop::money(counted.iter().filter(|line| keep(line)).map(|line| line.quantity * line.pence).sum())
    };
    let (first, second) = (format!("Revenue in {}", place.to_uppercase()), "revenue in 2011");
    let (in_place, in_2011) = (revenue(&|line| line.country == *place), revenue(&|line| line.year == 2011));
    let (both, tools) = (format!("{first}, and {second}"), vec![parts.query_tool(lines)]);
    let watched = |model: Model| -> Actor {
        let tools = tools.clone();
        trial.actor(move |_, messages| model.reply(messages, &tools).ok().map(|reply| reply.message))
    };
    let planner = watched(script::planner());
    let team = Team {
        planner: planner.model.clone(),
        analyst: Agent::new("analyst", "Use the tool.", watched(script::analyst()).model, tools.clone()),
        critic: watched(script::approver()).model,
        writer: watched(script::writer()).model,
        judge: watched(script::approver()).model,
        explainer: watched(script::explainer()).model,
        glossary: shop::glossary(),
    };
    let play = |scene: &str, team: &Team, question: &str| {
        trial.scene(format!("{scene}: {question:?}"));
        parts.pipeline(team, question)
    };
    let holds = |outcome: Result<String, Stop>, texts: &[&str]| {
        let is_complete = outcome.as_ref().is_ok_and(|answer| texts.iter().all(|text| answer.contains(text)));
        ensure!(is_complete, "The answer should hold {texts:?}, but it is {outcome:?}.");
        Ok::<_, String>(())
    };

    holds(play("a definition", &team, "What does lapsed mean?"), &["180 days", "[churned]"])?;
    same("The calls to the planner", planner.calls(), 0)?;
    let written = format!("Total: {in_place}.\nTotal: {in_2011}.");
    same("The answer", play("two parts", &team, &both).map(|answer| answer.trim().to_owned()), Ok(written))?;
    holds(play("a question that the analyst refuses", &team, "Who won the football?"), &[script::CANNOT])?;

    let rejection = verdict(false, &reason);
    let strict = Team { critic: trial.saying(&[&rejection]).model, ..team.clone() };
    is_blocked(play("a critic that rejects everything", &strict, &first), &[&reason])?;

    let picky = trial.actor(move |_, messages| {
        let is_approved = !messages.iter().any(|message| message.content.contains(second));
        Some(Message::assistant(verdict(is_approved, "no")))
    });
    let outcome =
        play("a judge that rejects the second part", &Team { judge: picky.model, ..team.clone() }, &both);
    ensure!(
        !outcome.as_ref().is_ok_and(|answer| answer.contains(&in_2011)),
        "The rejected figure got out: {outcome:?}"
    );
    holds(outcome, &[&in_place, second])?;

    let inventor = Agent { model: trial.saying(&["It was about £4,000."]).model, ..team.analyst.clone() };
    is_blocked(play("an analyst that invents a figure", &Team { analyst: inventor, ..team }, &first), &[])
}

fn librarian(trial: &mut Trial) -> Checked {
    let ([popular, last, unknown], copies) = (trial.words(), trial.rng.i32(11..99));
    let shelf = Shelf::new(&[(&popular, copies), (&last, 1)]);
    let (person, asked) = person(&[Decision::Refused, Decision::Approved, Decision::Approved]);
    let agent = trial.parts.librarian(script::librarian(), shelf.clone(), person);
    let ask = |question: String| {
        trial.scene(format!("the reader says {question:?}"));
        let work = trial.parts.work(&agent, &question).unwrap_or_default();
        trial.note(work.evidence.clone());
        let stock: Vec<_> = shelf.books().iter().map(|book| book.copies).collect();
        (if work.evidence.contains("\nError: ") { Err(work.answer) } else { Ok(work.answer) }, stock)
    };

    trial.scene("what the model is told of the tools");
    same("The number of tools", agent.tools.len(), 2)?;
    agent.tools.iter().try_for_each(|tool| has_schema(tool, &[("title", "string")], true))?;
    let verdict = agent.gate.as_ref().map(|gate| gate.verdict(&ToolCall::new("call_1", &unknown, "{}")));
    ensure!(
        matches!(verdict, Some(Verdict::Deny(_))),
        "The gate should deny an unknown tool, but it gave {verdict:?}."
    );

    let (answer, _) = ask(popular.to_uppercase());
    ensure!(
        answer.as_ref().is_ok_and(|it| it.contains(&copies.to_string())),
        "{answer:?} should say {copies}."
    );
    is_error(ask(unknown).0, &[&popular, &last])?;
    same("How often the person was asked about a look-up", lock(&asked).len(), 0)?;
    same("The stock, after the person refused", ask(format!("Lend {last}")).1, vec![copies, 1])?;
    same(
        "The stock, after the person approved",
        ask(format!("Lend {}", last.to_uppercase())).1,
        vec![copies, 0],
    )?;
    let (answer, stock) = ask(format!("Lend {last}"));
    same("The stock, when no copy was left", stock, vec![copies, 0])?;
    is_error(answer, &[])
}
