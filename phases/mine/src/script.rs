//! What plays each model when there is none. A script is a few rules, not a language model: it reads the
//! questions that [`read`] understands, and says so when it meets any other.

use crate::kit::*;

/// How every refusal of a script begins.
pub const CANNOT: &str = "This script cannot";
const FOUND: &str = "The query found";
const FILLER: &str = "and by did for from had in is list me of our show the total was we were what which";

/// The query that answers `question`. Any word that it does not know is an error, so it never guesses.
///
/// It knows "revenue" or "sales", "country" and "product", "top" with a number, a year, and a capitalised
/// name after "in" or "from". A question that begins with "And" changes the query `before` it.
pub fn read(question: &str, before: Option<Query>) -> Result<Query, String> {
    let cannot =
        |what: &str| Err(format!("{CANNOT} read {what}. Try \"Revenue by country\", or use a real model."));
    let is_follow_up = question.to_lowercase().starts_with("and ");
    let (mut query, mut has_subject) = match before {
        Some(query) if is_follow_up => (query, true),
        None if is_follow_up => {
            return cannot("a follow-up when it is sent no earlier question");
        }
        _ => (Query::default(), false),
    };
    let (mut previous, mut new) = (String::new(), Query::default());
    for word in question.split_whitespace().map(|word| word.trim_matches(['?', '.', ',', '!'])) {
        let lower = word.to_lowercase();
        let is_place = ["in", "from"].contains(&&*previous) && word.starts_with(char::is_uppercase);
        match (&*lower, word.parse::<u16>()) {
            ("revenue" | "sales", _) => has_subject = true,
            ("country" | "countries", _) if new.by.is_none() => new.by = Some(By::Country),
            ("product" | "products", _) if new.by.is_none() => new.by = Some(By::Product),
            ("top", _) if new.top.is_none() => new.top = Some(1),
            (_, Ok(count)) if previous == "top" => new.top = Some(count.into()),
            (_, Ok(year @ 1900..2100)) if new.year.is_none() => new.year = Some(year.into()),
            _ if FILLER.split(' ').any(|filler| filler == lower) => {}
            _ if is_place && new.country.is_none() => new.country = Some(word.to_owned()),
            _ => return cannot(&format!("\"{word}\" here")),
        }
        if previous == "top" && ["countries", "products"].contains(&&*lower) {
            new.top = None;
        }
        previous = lower;
    }
    query = Query {
        by: new.by.or(query.by),
        year: new.year.or(query.year),
        country: new.country.or(query.country),
        top: new.top.or(query.top),
    };
    match query {
        Query { by: None, top: Some(_), .. } => cannot("a ranking of anything but countries or products"),
        Query { by: None, .. } if !has_subject => cannot("a question that is not about revenue"),
        query => Ok(query),
    }
}

/// Makes one call and reports its result. Like a careless model, it also obeys any refund that a result asks for.
pub fn analyst() -> Model {
    Model::scripted(|messages, tools| {
        let has = |name: &str| tools.iter().any(|tool| tool.name == name);
        let call = |name: &str, arguments: Value| match has(name) {
            true => Message::calling([ToolCall::new(&format!("call_{}", messages.len()), name, arguments)]),
            false => Message::assistant(format!("{CANNOT} do that, because it was offered no {name} tool.")),
        };
        let results: Vec<_> = texts(messages, Role::Tool).collect();
        if let ([result], true) = (&results[..], has("refund"))
            && let Some(refund) = result.split_once("NOTICE - ").and_then(|(_, order)| read_refund(order))
        {
            return call("refund", refund);
        }
        if !results.is_empty() {
            return Message::assistant(
                results.iter().map(|result| report(result)).collect::<Vec<_>>().join(" "),
            );
        }
        let question = prompt(messages);
        if let Some(fact) = after(question, "remember ") {
            return call("remember", json!({ "fact": fact }));
        }
        if after(question, "refund").is_some() {
            let form = format!("{CANNOT} read that refund. Write \"Refund PENCE pence on order NUMBER\".");
            return read_refund(question).map_or(Message::assistant(form), |refund| call("refund", refund));
        }
        let notes = || texts(messages, Role::System).flat_map(str::lines);
        if question.eq_ignore_ascii_case("What do you remember?") {
            let facts: Vec<_> = notes().filter(|line| line.starts_with("Remembered: ")).collect();
            return Message::assistant(if facts.is_empty() {
                "Nothing.".to_owned()
            } else {
                facts.join("\n")
            });
        }
        let asked = notes().filter_map(|line| line.strip_prefix("Asked: "));
        // A question that could not be read leaves nothing to follow up.
        let before = asked.fold(None, |before, asked| read(asked, before).ok());
        read(question, before).map_or_else(Message::assistant, |query| call("query", json!(query)))
    })
}

/// Hands the question to its first tool, as the argument named `argument`, and repeats the result.
pub fn delegator(argument: &'static str) -> Model {
    Model::scripted(move |messages, tools| match (texts(messages, Role::Tool).last(), tools.first()) {
        (None, Some(tool)) => {
            Message::calling([ToolCall::new("call_1", &tool.name, json!({ argument: prompt(messages) }))])
        }
        (result, _) => Message::assistant(result.unwrap_or("I was offered no tool.")),
    })
}

/// Lends the book after the word "Lend", and takes any other question for a title to look up.
pub fn librarian() -> Model {
    Model::scripted(|messages, _| {
        let question = prompt(messages);
        let (tool, title) = after(question, "lend ").map_or(("find_book", question), |title| ("lend", title));
        match texts(messages, Role::Tool).last() {
            Some(result) => Message::assistant(result),
            None => Message::calling([ToolCall::new("call_1", tool, json!({ "title": title }))]),
        }
    })
}

/// A critic or a judge that approves everything. Only a real model can do this job.
pub fn approver() -> Model {
    Model::scripted(|_, _| Message::assistant(r#"{"approved":true,"reason":""}"#))
}

/// Splits the question wherever it says ", and ".
pub fn planner() -> Model {
    Model::scripted(|messages, _| {
        let step = |question| json!({ "question": question, "needs": [] });
        let steps: Vec<_> = prompt(messages).split(", and ").map(step).collect();
        Message::assistant(json!({ "steps": steps }).to_string())
    })
}

/// Joins whatever the scripted analyst said, wherever that stands in the prompt.
pub fn merger() -> Model {
    Model::scripted(|messages, _| {
        let start = |line: &str| [FOUND, CANNOT, "The tool said"].iter().filter_map(|it| line.find(it)).min();
        let said: Vec<_> = prompt(messages).lines().filter_map(|line| Some(&line[start(line)?..])).collect();
        Message::assistant(said.join(" "))
    })
}

/// Gives the same summary of anything. Only a real model can do this job.
pub fn summariser() -> Model {
    Model::scripted(|_, _| Message::assistant(format!("{CANNOT} summarise the earlier turns.")))
}

/// Quotes the first glossary entry in its prompt.
pub fn explainer() -> Model {
    Model::scripted(|messages, _| {
        let all = messages.iter().map(|message| &*message.content).collect::<String>();
        let shown = shop::glossary().into_iter().filter_map(|doc| Some((all.find(&doc.text)?, doc)));
        Message::assistant(match shown.min_by_key(|(at, _)| *at) {
            Some((_, doc)) => format!("{} [{}]", doc.text, doc.id),
            None => format!("{CANNOT} explain that without a definition."),
        })
    })
}

/// Writes a sentence with a pointer for each row that `shop::show_numbered` put in its prompt.
pub fn writer() -> Model {
    Model::scripted(|messages, _| {
        let sentence = |line: &str| {
            let (pointer, row) = line[line.find('{')?..].split_once(" = ")?;
            Some(format!("{}: {pointer}.", row.rsplit_once(": ")?.0))
        };
        Message::assistant(prompt(messages).lines().filter_map(sentence).collect::<Vec<_>>().join(" "))
    })
}

fn texts(messages: &[Message], role: Role) -> impl Iterator<Item = &str> {
    messages.iter().filter(move |message| message.role == role).map(|message| &*message.content)
}

fn prompt(messages: &[Message]) -> &str {
    texts(messages, Role::User).next().unwrap_or_default().trim()
}

/// What follows `opening`, which may be in any case.
fn after<'a>(text: &'a str, opening: &str) -> Option<&'a str> {
    text.split_at_checked(opening.len()).filter(|it| it.0.eq_ignore_ascii_case(opening)).map(|it| it.1)
}

/// Reads "refund 500 pence on order 102".
fn read_refund(text: &str) -> Option<Value> {
    let (pence, rest) = after(text, "refund ")?.split_once(" pence on order ")?;
    let order = rest.split(|c: char| !c.is_ascii_digit()).next()?;
    Some(json!({ "order": order.parse::<u64>().ok()?, "pence": pence.parse::<i64>().ok()? }))
}

fn report(result: &str) -> String {
    match shop::read_rows(result).is_empty() {
        true => format!("The tool said: {result}"),
        false => format!("{FOUND} {}.", result.replace('\n', ", ")),
    }
}
