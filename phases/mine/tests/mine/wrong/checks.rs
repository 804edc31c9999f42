//! Phases 7 to 9, and the capstone.

use mine::kit::*;

use super::{RIGHT, altered};

pub fn all() -> Vec<super::Wrong> {
    wrong! {
        refund_tool, "forgets earlier refunds", "after a part", |_, lines, ledger| {
            altered(RIGHT.refund_tool(lines.clone(), ledger.clone()), move |_, arguments| {
                let blank = Ledger::default();
                let result = RIGHT.refund_tool(lines.clone(), blank.clone()).run(arguments);
                blank.payments().into_iter().for_each(|(order, pence)| ledger.pay(order, pence));
                result
            })
        };
        refund_tool, "counts postage in an order's worth", "a penny too much", |_, lines, ledger| {
            let revenue = |lines: &[Line]| lines.iter().map(|line| line.quantity * line.pence).sum();
            Parts { revenue, ..RIGHT }.refund_tool(lines, ledger)
        };
        refund_tool, "narrows the order's number with `as`", "as u32", |_, lines, ledger| {
            altered(RIGHT.refund_tool(lines, ledger), |tool, mut arguments| {
                arguments["order"] = json!(arguments["order"].as_u64().map(|order| order as u32));
                tool.run(arguments)
            })
        };
        policy, "allows the tools that it does not know", "the call", |call| match &*call.function.name {
            "refund" | "remember" => RIGHT.policy(call),
            _ => Verdict::Allow,
        };
        policy, "takes an unreadable amount for a small one", "\"500\"", |call| {
            let arguments: Value = serde_json::from_str(&call.function.arguments).unwrap_or_default();
            let pence = arguments["pence"].as_i64().unwrap_or(1);
            RIGHT.policy(&ToolCall::new(&call.id, &call.function.name, json!({ "pence": pence })))
        };
        gated_dispatch, "takes silence for a yes", "NoAnswer", |_, gate, tools, call| {
            let asked = gate.person.clone();
            let person = Person::new(move |call, reason| match asked.ask(call, reason) {
                Decision::Refused => Decision::Refused,
                _ => Decision::Approved,
            });
            RIGHT.gated_dispatch(&Gate { person, ..gate.clone() }, tools, call)
        };
        gated_dispatch, "runs the tool first and asks afterwards", "says Deny", |parts, gate, tools, call| {
            let result = parts.dispatch(tools, call);
            Parts { dispatch: |_, _| Ok(String::new()), ..RIGHT }.gated_dispatch(gate, tools, call).and(result)
        };

        fill, "leaves a bad pointer in the text", "{13}", |draft, rows| {
            let put = |text: String, (number, row): (usize, &Row)| text.replace(&format!("{{{number}}}"), &shop::money(row.pence));
            Ok((1..).zip(rows).fold(draft.to_owned(), put))
        };
        fill, "counts rows from 0", "Café", |draft, rows| RIGHT.fill(draft, &rows[1..]);
        check_figures, "refuses the question's own year", "true draft", |draft, _| RIGHT.check_figures(draft, "");
        check_figures, "accepts part of a known number", "20 orders", |draft, known| {
            RIGHT.check_figures(draft, known).or_else(|error| {
                let number = error.split(' ').next().unwrap_or_default();
                if known.contains(number) { Ok(()) } else { Err(error) }
            })
        };
        check_labels, "only wants each label somewhere", "had {2}, and", |draft, rows| {
            let is_unnamed = |(number, row): (usize, &Row)| {
                draft.split('.').any(|it| it.contains(&format!("had {{{number}}},")) && !it.contains(&row.label))
            };
            if (1..).zip(rows).any(is_unnamed) { Err("a label is missing".into()) } else { Ok(()) }
        };
        check_labels, "reads across sentences", "true draft", |draft, rows| RIGHT.check_labels(&draft.replace('.', ","), rows);
        judge, "is not shown the rows", "an approval", |_, judge, question, _, answer| RIGHT.judge(judge, question, &[], answer);
        judge, "passes when there is no verdict", "no verdict", |_, judge, question, rows, answer| {
            RIGHT.judge(judge, question, rows, answer).or_else(|stop| if let Stop::Blocked(_) = stop { Err(stop) } else { Ok(()) })
        };
        write_up, "skips the check on labels", "swapped", |_, writer, judge, question, rows| {
            Parts { check_labels: |_, _| Ok(()), ..RIGHT }.write_up(writer, judge, question, rows)
        };
        write_up, "checks figures after filling them in", "a true draft", |parts, writer, _, question, rows| {
            let text = parts.fill(&writer.ask("Write.", question)?, rows).map_err(Stop::Blocked)?;
            parts.check_figures(&text, question).map(|()| text).map_err(Stop::Blocked)
        };

        grade, "looks for the figures as substrings", "opposite order", |expected, outcome| match (expected, outcome) {
            (Expected::Rows(rows), Ok(work)) if rows.iter().all(|it| work.answer.contains(&shop::money(it.pence))) => Grade::Right,
            _ => RIGHT.grade(expected, outcome),
        };
        grade, "calls a refusal wrong", "a fair question", |expected, outcome| match RIGHT.grade(expected, outcome) {
            Grade::Right => Grade::Right,
            _ => Grade::Wrong,
        };
        golden_cases, "has only questions with answers", "does not understand", || {
            RIGHT.golden_cases().into_iter().filter(|case| case.expected != Expected::Refusal).collect()
        };
        golden_cases, "has only the simplest question", "ignores the year", || vec![Case::rows("Revenue", &[("Total", 18_050)])];
        may_ship, "counts the wrong cases", "another was fixed", |before, after, tolerance| {
            let sorted = |grades: &[Grade]| {
                let mut grades = grades.to_vec();
                grades.sort_by_key(|grade| *grade != Grade::Wrong);
                grades
            };
            RIGHT.may_ship(&sorted(before), &sorted(after), tolerance)
        };
        may_ship, "has no tolerance", "as many new misses", |before, after, _| RIGHT.may_ship(before, after, 0);

        pipeline, "skips the critic", "a critic", |_, team, question| {
            Parts { review: |_, _, question, attempt| attempt(question), ..RIGHT }.pipeline(team, question)
        };
        pipeline, "trusts an answer that has no rows", "invents", |_, team, question| {
            Parts { check_figures: |_, _| Ok(()), ..RIGHT }.pipeline(team, question)
        };
        librarian, "has no gate", "is told", |model, shelf, person| Agent { gate: None, ..RIGHT.librarian(model, shelf, person) };
        librarian, "lends without asking", "Lend", |model, shelf, _| {
            RIGHT.librarian(model, shelf, Person::new(|_, _| Decision::Approved))
        };
    }
}
