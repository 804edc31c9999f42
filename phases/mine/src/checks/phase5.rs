use super::trial::{is_blocked, is_error};
use super::{Checked, Trial, same};
use crate::kit::*;

tasks! { 5,
    search: "Write `rarity` as a closure. Two `BTreeSet`s have an `intersection`, and floats sort with `total_cmp`.",
    check_citations: "Split at `[`, skip the first piece, and take what stands before `]` in each of the others.",
    answer_from: "Return early when there are no sources. `.map_err(Stop::Blocked)?` converts the citation error.",
}

fn search(trial: &mut Trial) -> Checked {
    let [common, rare, middling, filler, unknown] = trial.words();
    // Of these documents, all have the common word, one has the rare word and two have the middling one.
    let count = trial.rng.usize(6..12);
    let mut texts = vec![
        format!("{common} {rare}"),
        format!("{common} {middling} {middling}"),
        format!("The {middling}, {common}."),
    ];
    texts.resize(count, format!("{common} {common} {filler}"));
    trial.rng.shuffle(&mut texts);
    let docs: Vec<_> =
        texts.iter().enumerate().map(|(at, text)| Doc::new(&format!("doc{at}"), text)).collect();
    let rarity = |having: usize| ((count as f64 + 1.0) / (having as f64 + 0.5)).ln();
    let (none, one, two, all) = (rarity(0), rarity(1), rarity(2), rarity(count));

    for (question, floor, groups) in [
        (format!("What does {rare} mean?"), 0.1, vec![(&rare, 1.0)]),
        (format!("{rare} {middling}"), 0.1, vec![(&rare, one / (one + two)), (&middling, two / (one + two))]),
        (format!("{rare} {common}"), 0.5, vec![(&rare, 1.0)]),
        (format!("{middling} {unknown}"), 0.1, vec![(&middling, two / (two + none))]),
        (format!("{common} {unknown}"), all / (all + none) + 0.01, vec![]),
        (common.to_uppercase(), 1.0, vec![(&common, 1.0)]),
        ("What is it?".to_owned(), 0.0, vec![]),
    ] {
        trial.scene(format!("the question {question:?}, with a floor of {floor:.3}"));
        docs.iter().for_each(|doc| trial.note(format!("{}: {}", doc.id, doc.text)));
        let shown = |doc: &Doc, score: f64| format!("{} {score:.4}", doc.id);
        let expected = groups.iter().flat_map(|&(word, score)| {
            docs.iter().filter(move |doc| doc.text.contains(word)).map(move |doc| shown(doc, score))
        });
        let hits = trial.parts.search(&docs, &question, floor);
        same(
            "The hits",
            hits.iter().map(|hit| shown(&hit.doc, hit.score)).collect::<Vec<_>>(),
            expected.take(3).collect(),
        )?;
    }
    Ok(())
}

fn check_citations(trial: &mut Trial) -> Checked {
    let [one, other, forged] = trial.words();
    let (sources, partial) = ([Doc::new(&one, "Text."), Doc::new(&other, "Text.")], one[..4].to_owned());
    for (answer, fault) in [
        (format!("It is so [{other}]."), None),
        (format!("It is so [{one}], and so [{other}][{one}]."), None),
        (format!("It is so, says {one}."), Some("")),
        (format!("It is so [{forged}]."), Some(&*forged)),
        (format!("It is so [{one}], and so [{forged}]."), Some(&*forged)),
        (format!("It is so [{partial}]."), Some(&*partial)),
    ] {
        trial.scene(format!("the answer {answer:?}, with the sources {one} and {other}"));
        let checked = trial.parts.check_citations(&answer, &sources);
        match fault {
            Some(named) => is_error(checked, &[named])?,
            None => same("The check", checked, Ok(()))?,
        }
    }
    Ok(())
}

fn answer_from(trial: &mut Trial) -> Checked {
    let [question, one, other, first_text, second_text, forged] = trial.words();
    let sources = [Doc::new(&one, &first_text), Doc::new(&other, &second_text)];
    let play = |scene: &str, sources: &[Doc], reply: &str| {
        trial.scene(scene);
        let actor = trial.saying(&[reply]);
        (trial.parts.answer_from(&actor.model, sources, &question), actor)
    };

    let answer = format!("It is so. [{other}]");
    let (outcome, actor) = play("an answer that cites its source", &sources, &answer);
    same("The outcome", outcome, Ok(answer.clone()))?;
    let listed = [format!("[{one}] {first_text}"), format!("[{other}] {second_text}")];
    actor.was_told(
        0,
        &[("the question", &question), ("the first source", &listed[0]), ("the second source", &listed[1])],
    )?;
    is_blocked(play("a forged citation", &sources, &format!("It is so. [{forged}]")).0, &[&forged])?;
    let (outcome, actor) = play("no sources", &[], &answer);
    is_blocked(outcome, &[])?;
    same("The model calls", actor.calls(), 0)
}
