//! Requests that the catalogue recognises as an analysis.

use till_analyses::{Analysis, Kind, Parameter};

use super::{Outcome, Plan};
use crate::follow_up::{self, Relation};
use crate::pointers::{Pointers, Refers};
use crate::reading::{Link, Purpose};
use crate::refusal::Refusal;
use crate::scan::{Item, Pointer, Token};
use crate::{catalogue, grammar, nested};

impl Plan<'_> {
    /// Reads a request as an analysis if the catalogue recognises one, and otherwise as queries.
    pub(super) fn add_request(&mut self, items: Vec<Item>, is_same_question: bool) -> Outcome {
        if follow_up::starts_afresh(&items) {
            (self.earlier, self.earlier_analysis) = (Vec::new(), None);
        }
        let entries = || catalogue::ENTRIES.iter().filter_map(|entry| Some((entry, entry.analysis.clone()?)));
        let cued: Vec<_> =
            entries().filter_map(|(entry, analysis)| Some((entry, analysis, entry.cued(&items)?))).collect();
        let edits =
            follow_up::relation(&items, Refers::Nothing, false) == Relation::Edit && !is_same_question;
        let edited = self.earlier_analysis.clone().filter(|_| edits && cued.is_empty()).and_then(|earlier| {
            Some((entries().rfind(|(_, own)| own.kind == earlier.kind)?.0, earlier, items.clone()))
        });
        let mut first_refusal = None;
        for (entry, analysis, rest) in cued.into_iter().chain(edited) {
            let mut plan = self.clone();
            match plan.add_analysis(entry, analysis, rest, is_same_question) {
                Ok(()) => {
                    *self = plan;
                    return Ok(());
                }
                Err(refusal) => first_refusal = first_refusal.or(Some(refusal)),
            }
        }
        match (self.analysis.is_some(), first_refusal) {
            (true, _) => Err(Refusal::cannot(
                "An analysis must come last in a question. Please ask the parts one at a time.",
            )),
            (_, Some(refusal)) => self.add_queries(items, is_same_question).map_err(|_| refusal),
            _ => self.add_queries(items, is_same_question),
        }
    }

    fn add_analysis(
        &mut self,
        entry: &catalogue::Entry,
        mut analysis: Analysis,
        mut items: Vec<Item>,
        is_same_question: bool,
    ) -> Outcome {
        if self.analysis.as_ref().is_some_and(|other| other.analysis.kind != analysis.kind) {
            return Err(Refusal::cannot(
                "Till runs one analysis at a time. Please ask the parts separately.",
            ));
        }
        let calendar = self.reader.calendar();
        let names_scope = items.iter().any(|item| item.token.is_term());
        let is_idle = |item: &Item| {
            self.earlier.is_empty()
                && matches!(
                    item.token,
                    Token::Pointer(Pointer::It | Pointer::They | Pointer::Place | Pointer::That)
                )
        };
        items
            .iter_mut()
            .filter(|item| {
                is_idle(item) && analysis.kind != Kind::Profile && (!item.is("that|this") || names_scope)
            })
            .for_each(|item| item.token = Token::Filler);
        let refers =
            Pointers { earlier: &self.earlier, calendar, wants_rows: analysis.kind == Kind::Profile }
                .resolve(&mut items)?;
        // "Tell me about our top customer" finds the customer first.
        let ranking =
            items.iter().position(|item| item.token.is_rank()).and_then(|at| nested::before_noun(&items, at));
        if let Some(range) = ranking.filter(|_| analysis.kind == Kind::Profile) {
            let inner = self.parse(&items[range.clone()], None)?;
            let dimension =
                inner.subject.clone().filter(|_| inner.rank.as_ref().is_some_and(|rank| rank.is_singular));
            let dimension = dimension.ok_or(Refusal::Word(items[range.start].clone()))?;
            inner.add_steps(&mut self.steps)?;
            let link = Link { step: self.steps.len() - 1, dimension, row: Some(0), purpose: Purpose::Keep };
            let item = Item { token: Token::Rows(link), ..items[range.start].clone() };
            items.splice(range, [item]);
        }
        let has_scope = items.iter().any(|item| item.token.is_term());
        let builds_on = refers == Refers::Result
            || is_same_question
            || !has_scope && analysis.kind == Kind::ExplainChange;
        if let Some(earlier) = self.earlier.last().filter(|_| builds_on) {
            follow_up::carry_into_analysis(&earlier.slots.query, &mut analysis, calendar);
            if let Some(earlier) =
                self.earlier_analysis.as_ref().filter(|_| analysis.kind.takes(Parameter::Against))
            {
                analysis.against = earlier.against;
            }
        }
        let base = self.analysis.take().map_or(analysis, |same| same.analysis);
        let (request, notes) = grammar::analysis::parse(&items, self.reader.dataset, base, entry)?;
        let has_subject = !request.analysis.filters.is_empty() || !request.scope.links.is_empty();
        if request.analysis.kind == Kind::Profile && !has_subject {
            return Err(Refusal::unclear("Which customer, product or country do you mean?"));
        }
        let names_change = items.iter().any(|item| matches!(item.token, Token::Change(_)));
        if request.analysis.kind == Kind::ExplainChange
            && request.analysis.period.is_none()
            && !names_change
            && (!builds_on || self.earlier.is_empty())
        {
            return Err(Refusal::unclear(
                "Which change do you mean? Till can explain one between two periods.",
            ));
        }
        self.analysis = Some(request);
        self.notes.extend(notes);
        Ok(())
    }
}
