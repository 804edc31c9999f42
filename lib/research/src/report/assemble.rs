//! Builds the sections, citations and source list from checked work.

use till_agent::Totals;

use super::{Block, BlockKind, Citation, Faithfulness, Section, Source};
use crate::citations::{Finding, mask, mask_rejected};
use crate::crew::Template;
use crate::sources::Excerpt;
use crate::team::{Statement, Work};
use crate::text::counted;

const SUMMARY_FALLBACK_FINDINGS: usize = 3;

#[derive(Default)]
pub(crate) struct Document {
    pub sections: Vec<Section>,
    pub citations: Vec<Citation>,
    pub sources: Vec<Source>,
}

fn plain(kind: BlockKind, text: impl Into<String>) -> Block {
    Block { kind, text: text.into(), citations: Vec::new() }
}

impl Document {
    /// Passages as they stand, for a run with no model.
    pub fn extractive(excerpts: &[Excerpt]) -> Self {
        let mut document = Self::default();
        let quote = |excerpt: &Excerpt| {
            let citations = vec![document.cite(excerpt, excerpt.text())];
            Block { kind: BlockKind::Quotation, text: excerpt.text().to_owned(), citations }
        };
        let blocks = excerpts.iter().map(quote).collect();
        document.add("Passages", blocks);
        document
    }

    /// The four parts of `template`, and what was dropped. `work` has at least one finding.
    pub fn written(topic: &str, work: &Work, template: &Template) -> Self {
        let (mut document, findings) = (Self::default(), work.findings());
        let summary = document.summary(work);
        document.add(&template.summary, summary);
        let key_findings = document.key_findings(topic, work);
        document.add(&template.findings, key_findings);
        for (heading, statements) in [
            (&template.perspectives, &work.draft.perspectives),
            (&template.conclusions, &work.draft.conclusions),
        ] {
            let mut blocks = document.statements(statements, &findings);
            if blocks.is_empty() {
                blocks.push(plain(BlockKind::Note, "No checked statement was written for this section."));
            }
            document.add(heading, blocks);
        }
        document.add_dropped(work);
        if let Some(faithfulness) = &work.faithfulness {
            document.add_faithfulness(faithfulness);
        }
        document
    }

    /// Adds the plan, the reflection and the run's figures.
    pub fn add_process(&mut self, topic: &str, work: &Work, totals: &Totals) {
        let item = |text: &String| plain(BlockKind::Item, mask(text, topic));
        self.add("Plan", work.plan.iter().map(item).collect());
        let mut notes = vec![plain(
            BlockKind::Note,
            match &work.reflection {
                Some(_) => "A model's remarks on the first draft. They are not checked against the sources.",
                None => "The model gave no usable reflection.",
            },
        )];
        if let Some(reflection) = &work.reflection {
            notes.extend(reflection.notes.iter().map(item));
            let correction = reflection.follow_up.as_ref().map(|question| format!("Correction: {question}"));
            notes.push(item(&correction.unwrap_or_else(|| "No correction was asked for.".to_owned())));
        }
        self.add("Reflection notes", notes);
        let figures = [
            format!("Model calls: {}", totals.model_calls),
            format!("Tool calls: {}", totals.tool_calls),
            format!("Tokens: {} in, {} out", totals.usage.prompt_tokens(), totals.usage.output_tokens),
            totals.cost_usd.map_or("Cost: unknown".to_owned(), |dollars| format!("Cost: {dollars:.4} USD")),
            format!("Time: {:.1} s", totals.elapsed_ms as f64 / 1e3),
        ];
        self.add("Run figures", figures.map(|figure| plain(BlockKind::Item, figure)).into());
    }

    fn add(&mut self, heading: &str, blocks: Vec<Block>) {
        self.sections.push(Section { heading: heading.to_owned(), blocks });
    }

    fn summary(&mut self, work: &Work) -> Vec<Block> {
        if !work.draft.summary.is_empty() {
            return self.statements(&work.draft.summary, &work.findings());
        }
        let leading =
            work.steps.iter().filter_map(|(_, findings)| findings.first()).take(SUMMARY_FALLBACK_FINDINGS);
        let note = plain(
            BlockKind::Note,
            "No checked summary was written, so the leading findings stand in for one.",
        );
        [note]
            .into_iter()
            .chain(leading.map(|finding| self.cited(BlockKind::Statement, &finding.claim, &[finding])))
            .collect()
    }

    fn key_findings(&mut self, topic: &str, work: &Work) -> Vec<Block> {
        let mut blocks = Vec::new();
        for (question, findings) in &work.steps {
            if work.steps.len() > 1 {
                blocks.push(plain(BlockKind::Subheading, mask(question, topic)));
            }
            if findings.is_empty() {
                blocks.push(plain(BlockKind::Note, "This step added no checked finding."));
            }
            blocks.extend(
                findings.iter().map(|finding| self.cited(BlockKind::Finding, &finding.claim, &[finding])),
            );
        }
        blocks
    }

    fn statements(&mut self, statements: &[Statement], findings: &[&Finding]) -> Vec<Block> {
        let block = |statement: &Statement| {
            self.cited(BlockKind::Statement, &statement.text, &statement.cited(findings))
        };
        statements.iter().map(block).collect()
    }

    fn add_dropped(&mut self, work: &Work) {
        let mut items = Vec::new();
        for (claim, fault) in &work.rejected.0 {
            let item = plain(
                BlockKind::Item,
                format!("Dropped, because {}: {}", fault.summary(), mask_rejected(claim)),
            );
            if !items.contains(&item) {
                items.push(item);
            }
        }
        if !items.is_empty() {
            let note = format!(
                "{} failed the citation check. Do not rely on what follows.",
                counted(items.len(), "claim")
            );
            items.insert(0, plain(BlockKind::Note, note));
            self.add("Dropped claims", items);
        }
    }

    fn add_faithfulness(&mut self, Faithfulness { model, claims, doubted, .. }: &Faithfulness) {
        let faithful = claims - doubted.len();
        let note = format!(
            "This is a model's judgement, not a check: {model} found {faithful} of {claims} claims faithful to their quotations."
        );
        let doubts = doubted.iter().map(|claim| plain(BlockKind::Item, format!("Doubted: {claim}")));
        self.add("Faithfulness", [plain(BlockKind::Note, note)].into_iter().chain(doubts).collect());
    }

    fn cited(&mut self, kind: BlockKind, text: &str, findings: &[&Finding]) -> Block {
        let mut citations: Vec<_> =
            findings.iter().map(|finding| self.cite(&finding.excerpt, &finding.quote)).collect();
        citations.dedup();
        Block { kind, text: text.to_owned(), citations }
    }

    /// The citation's place. Sources are numbered in the order in which they are first cited.
    fn cite(&mut self, excerpt: &Excerpt, quote: &str) -> usize {
        let source = Source { title: excerpt.page.title.clone(), address: excerpt.page.address.clone() };
        let source = place_of(source, &mut self.sources) + 1;
        place_of(
            Citation { source, quote: quote.to_owned(), passage: excerpt.text().to_owned() },
            &mut self.citations,
        )
    }
}

fn place_of<T: PartialEq>(item: T, list: &mut Vec<T>) -> usize {
    list.iter().position(|known| *known == item).unwrap_or_else(|| {
        list.push(item);
        list.len() - 1
    })
}
