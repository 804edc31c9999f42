//! Pointers and two guardrails, whole.

/// One figure that an answer may state.
pub struct Fact {
    /// What the figure is of. A draft must name it.
    pub label: String,
    pub figure: String,
    /// The query that it came from, in words.
    pub source: String,
}

/// The facts as the Writer reads them, each with the pointer that stands for its figure.
pub fn listed(facts: &[Fact]) -> String {
    let line = |(number, fact): (usize, &Fact)| {
        format!("{{{number}}} = {} | {} | {}\n", fact.label, fact.figure, fact.source)
    };
    (1..).zip(facts).map(line).collect()
}

/// A draft taken apart: the words before each pointer with that pointer's fact, and the words after the last.
pub struct Draft<'a> {
    claims: Vec<(&'a str, &'a Fact)>,
    ending: &'a str,
}

impl<'a> Draft<'a> {
    pub fn parse(text: &'a str, facts: &'a [Fact]) -> Result<Self, String> {
        let (mut claims, mut ending) = (Vec::new(), text);
        while let Some((words, rest)) = ending.split_once('{') {
            let (pointer, rest) = rest.split_once('}').ok_or("A pointer is not closed.")?;
            let fact = pointer.parse::<usize>().ok().and_then(|number| facts.get(number.checked_sub(1)?));
            claims.push((words, fact.ok_or(format!("There is no pointer {{{pointer}}}."))?));
            ending = rest;
        }
        Ok(Self { claims, ending })
    }

    /// The text for the reader. Every figure in it is written here, by code.
    pub fn fill(&self) -> String {
        self.claims.iter().map(|(words, fact)| format!("{words}{}", fact.figure)).collect::<String>()
            + self.ending
    }

    /// Where each figure came from.
    pub fn receipts(&self) -> Vec<String> {
        self.claims.iter().map(|(_, fact)| format!("{} is from: {}", fact.figure, fact.source)).collect()
    }

    /// The first guardrail: the model types no number, except one that is `known`, such as the question's year.
    pub fn check_figures(&self, known: &str) -> Result<(), String> {
        let mut typed = self.claims.iter().map(|(words, _)| *words).chain([self.ending]).flat_map(numbers);
        match typed.find(|number| !numbers(known).any(|other| other == *number)) {
            Some(number) => Err(format!("{number} is typed. Write a pointer for every figure.")),
            None if self.claims.is_empty() => Err("The draft points at no figure.".to_owned()),
            None => Ok(()),
        }
    }

    /// The second: the words that lead up to a pointer name what its figure is of.
    pub fn check_labels(&self) -> Result<(), String> {
        let is_named =
            |(words, fact): &&(&str, &Fact)| words.to_lowercase().contains(&fact.label.to_lowercase());
        match self.claims.iter().find(|claim| !is_named(claim)) {
            Some((words, fact)) => Err(format!(
                "The figure after \"{}\" is that of {}, which is not named there.",
                words.trim(),
                fact.label
            )),
            None => Ok(()),
        }
    }
}

/// The numbers in a text, with their commas and decimals.
pub fn numbers(text: &str) -> impl Iterator<Item = &str> {
    let pieces = text.split(|c: char| !c.is_ascii_digit() && c != ',' && c != '.');
    pieces.map(|piece| piece.trim_matches([',', '.'])).filter(|number| !number.is_empty())
}
