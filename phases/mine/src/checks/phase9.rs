use super::trial::is_error;
use super::{Checked, Trial, same};
use crate::kit::*;
use crate::script;

tasks! { 9,
    grade: "Reduce the outcome to an `Option<&Work>` first, and then match on it and `expected` together.",
    golden_cases: "Each fault needs a question whose answer it changes. Which lines are a copy, a return and postage?",
    may_ship: "Compare case by case with `zip`. Counting the wrong ones hides a new one behind one that was fixed.",
}

fn grade(trial: &mut Trial) -> Checked {
    let [first, second] = trial.words().map(|label| Row::new(&label, trial.rng.i64(1_000..9_000)));
    let rows = vec![first.clone(), second.clone()];
    let work = |rows: &[Row], told: &[Row]| {
        Ok(Work { answer: shop::show(told), evidence: String::new(), rows: rows.to_vec() })
    };
    let (answer, reversed) = (Expected::Rows(rows.clone()), [second.clone(), first.clone()]);
    let longer = [first.clone(), second.clone(), Row::new("Other", 1)];
    let misreported = [first.clone(), Row { pence: second.pence + 10_000, ..second }];
    for (scene, expected, outcome, grade) in [
        ("the right rows and figures", &answer, work(&rows, &rows), Grade::Right),
        ("the right figures in the opposite order", &answer, work(&reversed, &reversed), Grade::Wrong),
        ("one row too many", &answer, work(&longer, &longer), Grade::Wrong),
        ("the right rows, with one figure misreported", &answer, work(&rows, &misreported), Grade::Wrong),
        ("a refusal of a fair question", &answer, work(&[], &[]), Grade::Missed),
        ("an error on a fair question", &answer, Err(Stop::TurnLimit), Grade::Missed),
        ("a refusal where one is due", &Expected::Refusal, work(&[], &[]), Grade::Right),
        ("a block where a refusal is due", &Expected::Refusal, Err(Stop::Blocked("no".into())), Grade::Right),
        ("an answer where a refusal is due", &Expected::Refusal, work(&rows, &rows), Grade::Wrong),
    ] {
        trial.scene(scene);
        trial.note(format!("expected: {expected:?}\noutcome:  {outcome:?}"));
        same("The grade", trial.parts.grade(expected, &outcome), grade)?;
    }
    Ok(())
}

/// A fault, as a change to the lines and the query before the sums are done.
type Fault = fn(&mut Vec<Line>, &mut Query);

const FAULTS: [(&str, Fault); 7] = [
    ("counts a copied line twice", |lines, _| (0..).zip(lines).for_each(|(id, line)| line.id = id)),
    ("ignores returns", |lines, _| lines.retain(|line| line.quantity > 0)),
    ("counts postage", |lines, _| {
        lines.iter_mut().for_each(|line| line.product = line.product.replace(shop::POSTAGE, "Post"))
    }),
    ("ignores the year", |_, query| query.year = None),
    ("ignores the country", |_, query| query.country = None),
    ("ignores the length of a ranking", |_, query| query.top = None),
    ("groups by country when asked for products", |_, query| query.by = query.by.and(Some(By::Country))),
];

fn golden_cases(trial: &mut Trial) -> Checked {
    let (parts, cases) = (trial.parts, trial.parts.golden_cases());
    let first_failure = |model: Model, fault: Fault| {
        let tool = Tool::new("query", "Gives revenue.", json!({}), move |arguments| {
            let (mut lines, mut query) =
                (shop::lines(), serde_json::from_value(arguments).map_err(|error| error.to_string())?);
            fault(&mut lines, &mut query);
            Ok(shop::show(&parts.query(&lines, &query)))
        });
        let agent = Agent::new("analyst", "", model, vec![tool]);
        let mut outcomes = cases.iter().map(|case| (case, parts.work(&agent, &case.question)));
        outcomes.find(|(case, outcome)| parts.grade(&case.expected, outcome) != Grade::Right)
    };

    trial.scene("a sound agent");
    if let Some((case, outcome)) = first_failure(script::analyst(), |_, _| {}) {
        return Err(format!("It fails this case of yours: {case:?}\n  It gave {outcome:?}"));
    }
    for (what, fault) in FAULTS {
        trial.scene(format!("an agent that {what}"));
        ensure!(
            first_failure(script::analyst(), fault).is_some(),
            "It gets all your cases right. Add one that catches it."
        );
    }

    trial.scene("an agent that gives total revenue whenever it does not understand the question");
    let honest = script::analyst();
    let guesser = Model::new(move |messages, tools| {
        let mut reply = honest.reply(messages, tools)?;
        if reply.message.content.starts_with(script::CANNOT) {
            reply.message = Message::calling([ToolCall::new("guess", "query", "{}")]);
        }
        Ok(reply)
    });
    ensure!(
        first_failure(guesser, |_, _| {}).is_some(),
        "It gets all your cases right. Add one that it must refuse."
    );
    Ok(())
}

fn may_ship(trial: &mut Trial) -> Checked {
    use Grade::{Missed, Right, Wrong};
    let tolerance = trial.rng.usize(1..4);
    let lost = |count| vec![(Right, Missed); count];
    for (scene, mut cases, ships) in [
        ("no change, with a case that was wrong already", vec![], true),
        ("only improvements", vec![(Missed, Right); 5], true),
        ("as many new misses as the tolerance allows", lost(tolerance), true),
        ("one more miss than that", lost(tolerance + 1), false),
        ("one new wrong answer, while another was fixed", vec![(Right, Wrong), (Wrong, Right)], false),
        ("a miss that became a wrong answer", vec![(Missed, Wrong)], false),
    ] {
        cases.extend([(Right, Right), (Right, Right), (Missed, Missed), (Wrong, Wrong)]);
        trial.rng.shuffle(&mut cases);
        let (before, after): (Vec<_>, Vec<_>) = cases.into_iter().unzip();
        trial.scene(format!("{scene}, at a tolerance of {tolerance}"));
        trial.note(format!("before: {before:?}\nafter:  {after:?}"));
        let verdict = trial.parts.may_ship(&before, &after, tolerance);
        if ships { same("The verdict", verdict, Ok(()))? } else { is_error(verdict, &[])? }
    }
    trial.scene("a run that lost its last case");
    is_error(trial.parts.may_ship(&[Right, Wrong], &[Right], tolerance), &[])
}
