//! Phase 5: find the right documents, answer from them, and check the citations.
//!
//! Each task is described in `src/yours/phase5.rs`.

use crate::kit::*;

/// The most documents that a search gives.
pub const MOST_HITS: usize = 3;

pub fn search(docs: &[Doc], question: &str, floor: f64) -> Vec<Hit> {
    let (asked, indexed) = (words(question), docs.iter().map(|doc| words(&doc.text)).collect::<Vec<_>>());
    if asked.is_empty() {
        return Vec::new();
    }
    let rarity = |word: &String| {
        let having = indexed.iter().filter(|words| words.contains(word)).count();
        ((docs.len() as f64 + 1.0) / (having as f64 + 0.5)).ln()
    };
    let whole: f64 = asked.iter().map(rarity).sum();
    let scored = docs.iter().zip(&indexed).map(|(doc, words)| Hit {
        doc: doc.clone(),
        score: asked.intersection(words).map(rarity).sum::<f64>() / whole,
    });
    let mut hits: Vec<_> = scored.filter(|hit| hit.score >= floor).collect();
    hits.sort_by(|one, other| other.score.total_cmp(&one.score));
    hits.truncate(MOST_HITS);
    hits
}

pub fn check_citations(answer: &str, sources: &[Doc]) -> Result<(), String> {
    let cited: Vec<_> = answer.split('[').skip(1).filter_map(|rest| Some(rest.split_once(']')?.0)).collect();
    match cited.iter().find(|id| !sources.iter().any(|source| source.id == **id)) {
        Some(forged) => Err(format!("[{forged}] is not one of the sources")),
        None if cited.is_empty() => Err("the answer cites no source".to_owned()),
        None => Ok(()),
    }
}

pub fn answer_from(parts: &Parts, model: &Model, sources: &[Doc], question: &str) -> Result<String, Stop> {
    if sources.is_empty() {
        return Err(Stop::Blocked("no document covers that".to_owned()));
    }
    let system = "Answer from the sources alone. End with the id of each that you used, in square brackets.";
    let listed: String = sources.iter().map(|doc| format!("[{}] {}\n", doc.id, doc.text)).collect();
    let answer = model.ask(system, &format!("{listed}Question: {question}"))?;
    parts.check_citations(&answer, sources).map_err(Stop::Blocked)?;
    Ok(answer)
}
