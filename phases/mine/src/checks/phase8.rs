use super::trial::{is_blocked, is_error, verdict};
use super::{Checked, Trial, same};
use crate::kit::*;

tasks! { 8,
    fill: "Split at `{`. Every piece but the first begins with a pointer, which `split_once('}')` separates. Mind `{0}`.",
    check_figures: "Splitting at every character that is not a digit gives a text's numbers. Compare whole numbers.",
    check_labels: "`match_indices` gives the positions of labels and of `{`. Sort the labels by position.",
    judge: "This is one round of phase 2's review, with rows as the evidence.",
    write_up: "Put the three checks in a closure from a draft to `Result<String, String>`, and call it at most twice.",
}

/// Twelve rows, so that some pointers have two digits.
fn rows(trial: &mut Trial) -> Vec<Row> {
    (0..12).map(|at| Row::new(&trial.word(), 90_000 - at * 5_000 + trial.rng.i64(1..4_000))).collect()
}

/// Plays drafts that must pass, and then drafts that must fail with an error that names something.
fn sort_drafts(
    trial: &Trial,
    check: impl Fn(&str) -> Checked,
    sound: &[String],
    unsound: &[(String, &str)],
) -> Checked {
    for draft in sound {
        trial.scene(format!("the true draft {draft:?}"));
        same("The check", check(draft), Ok(()))?;
    }
    for (draft, named) in unsound {
        trial.scene(format!("the faulty draft {draft:?}"));
        is_error(check(draft), &[named])?;
    }
    Ok(())
}

fn fill(trial: &mut Trial) -> Checked {
    let rows = rows(trial);
    let money = |number: usize| shop::money(rows[number - 1].pence);
    for (draft, expected) in [
        ("Café sales were {1}.", format!("Café sales were {}.", money(1))),
        ("{12}, then {2}, and {2} again", format!("{}, then {1}, and {1} again", money(12), money(2))),
        ("No figure.", "No figure.".to_owned()),
    ] {
        trial.scene(format!("the draft {draft:?}, with 12 rows"));
        same("The text", trial.parts.fill(draft, &rows), Ok(expected))?;
    }
    let faulty = ["It was {13}.", "It was {0}.", "It was {total}.", "It was {1} or {2"]
        .map(|draft| (draft.to_owned(), ""));
    sort_drafts(trial, |draft| trial.parts.fill(draft, &rows).map(drop), &[], &faulty)
}

fn check_figures(trial: &mut Trial) -> Checked {
    let (year, typed) = (trial.rng.u32(2010..2020), trial.rng.u32(400..999).to_string());
    let known = format!("What were the top 3 countries in {year}?");
    let sound =
        ["France had {1}, and Spain {12}.".to_owned(), format!("In {year}, the top 3 began with {{1}}.")];
    let unsound = [
        (format!("France had £{typed}."), &*typed),
        (format!("France had {{1}}, up {typed}% on Spain's {{2}}."), &*typed),
        (format!("In {year}, France had 20 orders."), "20"),
        ("France had {1}, or 1 pound in every three.".to_owned(), "1"),
    ];
    sort_drafts(trial, |draft| trial.parts.check_figures(draft, &known), &sound, &unsound)
        .map_err(|reason| format!("{reason}\n  What is known: {known:?}"))
}

fn check_labels(trial: &mut Trial) -> Checked {
    let rows = rows(trial);
    let (one, two, last) = (&rows[0].label, &rows[1].label, &rows[11].label);
    let sound = [
        format!("{one} had {{1}}, and {two} had {{2}}."),
        format!("{last} had {{12}}, far behind {one} with {{1}}."),
        format!("Unlike {two}, {one} reached {{1}}."),
        format!("{one} had {{1}}, ahead of {two}."),
        format!("{one} led. {{2}} came from {two}, behind {one}."),
        format!("{one} led. The next had {{2}}."),
    ];
    let unsound = [
        format!("{one} had {{2}}, and {two} had {{1}}."),
        format!("{one} had {{1}}, and {two} had {{1}}."),
        format!("{one} led. {{1}} came from {two}."),
        format!("{one} had {{13}}."),
    ];
    sort_drafts(
        trial,
        |draft| trial.parts.check_labels(draft, &rows),
        &sound,
        &unsound.map(|draft| (draft, "")),
    )
    .map_err(|reason| format!("{reason}\n  Rows 1, 2 and 12 of 12 are {one}, {two} and {last}."))
}

fn judge(trial: &mut Trial) -> Checked {
    let (rows, [question, answer, reason]) = (rows(trial), trial.words());
    let play = |scene: &str, replies: &[&str]| {
        trial.scene(scene);
        let judge = trial.saying(replies);
        (trial.parts.judge(&judge.model, &question, &rows[..2], &answer), judge)
    };
    let (outcome, judge) = play("an approval", &[&verdict(true, "")]);
    same("The outcome", outcome, Ok(()))?;
    judge.was_told(
        0,
        &[("the question", &question), ("the rows", &shop::show(&rows[..2])), ("the answer", &answer)],
    )?;
    is_blocked(play("a rejection", &[&verdict(false, &reason)]).0, &[&reason])?;
    is_error(play("no verdict", &["It looks fine to me."]).0, &[])?;
    is_error(play("a judge that is down", &[]).0, &[])
}

fn write_up(trial: &mut Trial) -> Checked {
    let (mut rows, reason) = (rows(trial), trial.word());
    rows.truncate(2);
    rows[0].label += " No 5";
    let (question, one, two) = ("Which product led in 2010?", &rows[0].label, &rows[1].label);
    let (sound, swapped) = (format!("In 2010, {one} led with {{1}}."), format!("{two} led with {{1}}."));
    let filled = format!("In 2010, {one} led with {}.", shop::money(rows[0].pence));
    let play = |scene: &str, drafts: &[&str], approved: bool| {
        trial.scene(scene);
        let (writer, judge) = (trial.saying(drafts), trial.saying(&[&verdict(approved, &reason)]));
        (trial.parts.write_up(&writer.model, &judge.model, question, &rows), writer, judge)
    };

    let (outcome, writer, judge) =
        play("a true draft, with a year and a label that has a digit", &[&sound], true);
    same("The outcome", outcome, Ok(filled.clone()))?;
    writer.was_told(0, &[("the question", question), ("the numbered rows", &shop::show_numbered(&rows))])?;
    judge.was_told(0, &[("the filled text", &filled)])?;

    let (outcome, writer, _) =
        play("a typed figure, and then a true draft", &["It made £77777.", &sound], true);
    same("The outcome", outcome, Ok(filled))?;
    writer.was_told(1, &[("the question", question), ("the error", "77777")])?;

    let (outcome, writer, judge) = play("swapped labels, every time", &[&swapped], true);
    is_blocked(outcome, &[])?;
    same("The calls to the writer and to the judge", (writer.calls(), judge.calls()), (2, 0))?;
    is_blocked(play("a draft that only the judge objects to", &[&sound], false).0, &[&reason])
}
