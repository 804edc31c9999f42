//! Turns the clauses of a question into steps, each read against what came before it.

use std::ops::Range;

use till_analyses::{Analysis, Kind, Parameter};
use till_retail::{Dimension, Filter, FilterOp, Metric};

use super::clauses::{self, has_head};
use super::follow_up::{self, Relation};
use super::pointers::{Earlier, Pointers, Refers, Rows};
use super::reading::{AnalysisStep, Link, Purpose, Step};
use super::refusal::Refusal;
use super::scan::{Ask, Item, Pointer, Scanner, Token, Topic};
use super::slots::Slots;
use super::{RuleReader, TurnResult, catalogue, grammar, nested};

const MAX_STEPS: usize = 12;

type Outcome<T = ()> = Result<T, Refusal>;

/// What a reading computes, by which two readings are the same or not.
pub(super) type Figures = (Vec<Step>, Option<AnalysisStep>, bool);

#[derive(Clone)]
pub(super) struct Plan<'a> {
    pub steps: Vec<Step>,
    pub analysis: Option<AnalysisStep>,
    pub is_export: bool,
    /// Whether a comparison of uneven periods was left uncut, so that the cut one is worth offering.
    pub offers_cut: bool,
    /// Whether it edits a comparison that was shown uncut.
    pub edits_named_periods: bool,
    /// The background and the greetings, as places in the question.
    pub ignored: Vec<Range<usize>>,
    /// The requests for something that the data does not hold.
    pub unanswered: Vec<Range<usize>>,
    pub notes: Vec<String>,
    reader: &'a RuleReader<'a>,
    /// What the next clause can point at, oldest first.
    earlier: Vec<Earlier>,
    /// The analysis of the last answer, if it was one.
    earlier_analysis: Option<Analysis>,
    /// How many of those, at the end, answered the last request.
    latest: usize,
    /// Whether the question edits an earlier query, which has had its defaults.
    is_edit: bool,
}

impl<'a> Plan<'a> {
    pub fn read(reader: &'a RuleReader<'a>, scanner: &Scanner, items: &[Item]) -> Outcome<Self> {
        let mut plan = Self::new(reader);
        plan.is_export = items.iter().any(|item| item.token == Token::Export);
        let items: Vec<Item> = items.iter().filter(|item| item.token != Token::Export).cloned().collect();
        let mut parts = clauses::split(&items);
        if let Some(first) = parts.requests.first() {
            plan.resume_declined(scanner, first)?;
        }
        plan.add_background(&parts.background, parts.requests.first_mut())?;
        for (index, request) in parts.requests.iter().enumerate() {
            let is_own_question = index > 0 && request.iter().any(|item| item.token.is_opener());
            if is_own_question && plan.analysis.is_none() && plan.is_beyond_the_data(request) {
                plan.unanswered.extend(
                    request.first().zip(request.last()).map(|(first, last)| first.span.start..last.span.end),
                );
                continue;
            }
            if let Some(shared) =
                parts.requests.get(index + 1).and_then(|next| with_shared_scope(request, next))
            {
                plan.add_request(shared, true)?;
                plan.earlier.clear();
                plan.notes.push("It is not clear whether the last part of the question narrows the first, so both are shown.".into());
            }
            plan.add_request(
                request.clone(),
                index > 0 || !parts.background.is_empty() && reader.turns.is_empty(),
            )?;
        }
        plan.ignored = parts.ignored;
        plan.finish(&parts.requests.concat())?;
        Ok(plan)
    }

    pub fn figures(&self) -> Figures {
        (self.steps.clone(), self.analysis.clone(), self.is_export)
    }

    /// Has the data set check each query.
    pub fn check(&self) -> Outcome {
        let scope = self.analysis.iter().map(|request| &request.scope);
        self.steps
            .iter()
            .chain(scope)
            .try_for_each(|step| self.reader.dataset.resolve(&step.query).map(drop))?;
        Ok(())
    }

    /// Whether a request asks for a measure that the data set does not have.
    fn is_beyond_the_data(&self, request: &[Item]) -> bool {
        request.iter().any(|item| match item.token {
            Token::Metric(metric) => !metric.needs().iter().all(|&field| self.reader.dataset.has(field)),
            _ => item.token == Token::Absent(Topic::Measure) && !item.is("stock|target|traffic"),
        })
    }

    /// An empty plan, which can point at the last turn that had results.
    fn new(reader: &'a RuleReader<'a>) -> Self {
        let turn = reader.turns.iter().rfind(|turn| !turn.results.is_empty() || turn.analysis.is_some());
        let earlier = |result: &TurnResult| Earlier {
            slots: Slots::from(&Step::from(result.query.clone())),
            rows: Rows::Known(Box::new(result.clone())),
        };
        let mut earlier: Vec<Earlier> = turn.iter().flat_map(|turn| &turn.results).map(earlier).collect();
        let earlier_analysis = turn.and_then(|turn| turn.analysis.clone());
        if let Some(analysis) = &earlier_analysis {
            // The tables of an analysis are derived, so a follow-up builds on its selection instead.
            earlier.retain(|earlier| {
                earlier.slots.query.by.len() + usize::from(earlier.slots.subject.is_some()) == 1
            });
            earlier.truncate(1);
            let mut slots = Slots::default();
            (slots.query.period, slots.query.filters) = (analysis.period, analysis.filters.clone());
            slots.query.metrics.extend(analysis.metric);
            earlier.push(Earlier { slots, rows: Rows::None });
        }
        // The count before a long list, and the cut table before an uncut one, are views of the next query.
        let results = turn.filter(|_| earlier_analysis.is_none()).map_or(&[][..], |turn| &turn.results);
        let is_view = |at: usize| {
            results.get(at + 1).is_some_and(|next| next.query.shortened || results[at].query.like_for_like)
        };
        let earlier: Vec<Earlier> =
            (0..).zip(earlier).filter(|(at, _)| !is_view(*at)).map(|(_, earlier)| earlier).collect();
        Self {
            steps: Vec::new(),
            analysis: None,
            is_export: false,
            offers_cut: false,
            edits_named_periods: false,
            ignored: Vec::new(),
            unanswered: Vec::new(),
            notes: Vec::new(),
            reader,
            latest: if earlier_analysis.is_some() { 1 } else { earlier.len() },
            earlier,
            earlier_analysis,
            is_edit: false,
        }
    }

    /// "Use revenue then" after a declined question on profit supplies the word that was at fault.
    fn resume_declined(&mut self, scanner: &Scanner, request: &[Item]) -> Outcome {
        let Some(turn) = self.reader.turns.last().filter(|turn| turn.declined) else { return Ok(()) };
        if follow_up::relation(request, Refers::Nothing, false) != Relation::Edit
            || Refusal::foreign(request).is_some()
        {
            return Ok(());
        }
        let items = scanner.scan(&turn.question).map(|scan| scan.items).unwrap_or_default();
        let mut declined = clauses::split(&items).requests.pop().unwrap_or_default();
        let was_edit = !self.earlier.is_empty()
            && follow_up::relation(&declined, Refers::Nothing, false) == Relation::Edit;
        let names = |is_it: fn(&Token) -> bool| request.iter().any(|item| is_it(&item.token));
        let is_supplied = |at: usize| match &declined[at].token {
            Token::Absent(Topic::Measure) => names(Token::is_head),
            Token::Metric(_) => self.is_beyond_the_data(&declined[at..=at]) && names(Token::is_head),
            Token::Unknown | Token::Absent(Topic::Attribute)
                if at > 0 && declined[at - 1].is("by|per|which") =>
            {
                names(Token::is_head)
            }
            Token::Unknown | Token::NoSuch(_) | Token::Pointer(_) => {
                names(|token| matches!(token, Token::Value(_)))
            }
            _ => false,
        };
        let faults: Vec<usize> = (0..declined.len()).filter(|&at| is_supplied(at)).collect();
        if let [fault] = faults[..] {
            declined[fault].token = Token::Filler;
        }
        // What is left of it may name no figure, which only an edit is allowed.
        match self.parse(&declined, None).or_else(|_| self.parse(&declined, Some(&Slots::default()))) {
            Ok(slots) if !was_edit => {
                (self.earlier, self.latest) = (vec![Earlier { slots, rows: Rows::None }], 1)
            }
            _ if was_edit => {}
            _ => {
                return Err(Refusal::unclear(
                    "The last question was not answered, so please ask this one in full.",
                ));
            }
        }
        Ok(())
    }

    /// A country or year named in the background may be what the request is about.
    fn add_background(&mut self, background: &[Item], request: Option<&mut Vec<Item>>) -> Outcome {
        let Some(request) = request else { return Ok(()) };
        let is_telling = |item: &&Item| match &item.token {
            Token::Value(filter) => {
                filter.dimension != Dimension::Weekday
                    && filter.dimension != Dimension::Hour
                    && (filter.op == FilterOp::Is || item.text.contains(' '))
            }
            Token::Period(dates) => dates.has_year && !dates.is_relative,
            _ => false,
        };
        let terms: Vec<Item> = background.iter().filter(is_telling).cloned().collect();
        let has_term = request.iter().any(|item| item.token.is_term());
        let is_edit = !self.earlier.is_empty()
            && follow_up::relation(request, Refers::Nothing, false) == Relation::Edit;
        match self.parse(&terms, Some(&Slots::default())).ok().filter(Slots::has_scope) {
            // "Spain is an outlier, take it out".
            Some(_) if !has_term && request.iter().any(|item| item.token == Token::Excluded) => {
                drop(request.splice(..0, terms))
            }
            Some(_) if is_edit && !has_term => {
                return Err(Refusal::unclear(
                    "Is this about the whole of the last answer, or the part that you mention?",
                ));
            }
            Some(slots) if !is_edit => {
                (self.earlier, self.latest) = (vec![Earlier { slots, rows: Rows::None }], 0)
            }
            _ => {}
        }
        Ok(())
    }

    /// Reads a request as an analysis if the catalogue recognises one, and otherwise as queries.
    fn add_request(&mut self, items: Vec<Item>, is_same_question: bool) -> Outcome {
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
        let is_idle = |item: &Item| {
            self.earlier.is_empty()
                && matches!(item.token, Token::Pointer(Pointer::It | Pointer::They | Pointer::Place))
        };
        items
            .iter_mut()
            .filter(|item| is_idle(item) && analysis.kind != Kind::Profile)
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

    fn add_queries(&mut self, mut items: Vec<Item>, is_same_question: bool) -> Outcome {
        if let Some(refusal) = Refusal::foreign(&items) {
            return Err(refusal);
        }
        self.point_at_ranking(&mut items);
        let refers = Pointers { earlier: &self.earlier, calendar: self.reader.calendar(), wants_rows: false }
            .resolve(&mut items)?;
        let first_step = self.steps.len();
        let readings = match (nested::find(&items), self.earlier.last().cloned()) {
            (Some(range), _) => vec![self.with_nested(items, range)?],
            (None, Some(earlier)) => self.following(&earlier.slots, &items, refers, is_same_question)?,
            (None, None)
                if items.last().is_some_and(|item| item.is("then"))
                    || items
                        .iter()
                        .any(|item| item.token == Token::Continue && item.text.starts_with("same")) =>
            {
                return Err(Refusal::unclear(
                    "That points at an earlier question, and there is none. Please ask it in full.",
                ));
            }
            (None, None)
                if !has_head(&items)
                    && items.iter().any(|item| {
                        item.token == Token::Continue || item.span.start == 0 && item.is("and")
                    }) =>
            {
                return Err(Refusal::unclear(
                    "There is no earlier question to build on. Which figure would you like?",
                ));
            }
            (None, None) => vec![self.parse(&items, None)?],
        };
        let own_steps = self.steps.len();
        for slots in readings {
            self.notes.extend(slots.add_steps(&mut self.steps)?);
        }
        let added = (first_step..self.steps.len())
            .map(|step| Earlier { slots: Slots::from(&self.steps[step]), rows: Rows::Step(step) });
        self.earlier.extend(added.collect::<Vec<_>>());
        self.latest = self.steps.len() - own_steps;
        Ok(())
    }

    fn parse(&self, items: &[Item], earlier: Option<&Slots>) -> Outcome<Slots> {
        grammar::parse(items, self.reader.dataset, earlier)
    }

    /// After a ranking, "and how many were sold?" is about its rows.
    fn point_at_ranking(&self, items: &mut Vec<Item>) {
        let is_ranking = self.earlier.last().is_some_and(|earlier| earlier.slots.rank.is_some());
        let is_bare = |item: &Item| {
            let token = &item.token;
            !(token.is_term()
                || token.is_rank()
                || item.is("we|our|us|total")
                || matches!(
                    token,
                    Token::Pointer(_)
                        | Token::By
                        | Token::Every(_)
                        | Token::Everything
                        | Token::Together
                        | Token::Continue
                ))
        };
        // "And how many customers in each?"
        let is_lone = |at: &usize| {
            items[*at].token == Token::Each
                && !items[*at].is("per")
                && items.get(at + 1).is_none_or(|next| {
                    !next.token.is_head() && !next.token.is_term() && !matches!(next.token, Token::Pointer(_))
                })
        };
        let has_rows = self
            .earlier
            .last()
            .is_some_and(|earlier| earlier.slots.subject.is_some() || earlier.slots.query.by.len() == 1);
        if let Some(at) = (0..items.len()).find(is_lone).filter(|_| {
            has_rows && !items.iter().any(|item| matches!(item.token, Token::Value(_) | Token::Pointer(_)))
        }) {
            let item = Item {
                token: Token::Pointer(Pointer::They),
                text: "those".into(),
                span: items[at].span.clone(),
            };
            return items.insert(at + 1, item);
        }
        let asks = items.iter().find(|item| matches!(item.token, Token::Ask(Ask::HowMany | Ask::HowMuch)));
        if let Some(ask) = asks.filter(|_| is_ranking && items.iter().all(is_bare)) {
            items.push(Item {
                token: Token::Pointer(Pointer::They),
                text: "those".into(),
                span: ask.span.clone(),
            });
        }
    }

    /// The ways to read a clause that follows another: one, or two where its scope is in doubt.
    fn following(
        &mut self,
        earlier: &Slots,
        items: &[Item],
        refers: Refers,
        is_same_question: bool,
    ) -> Outcome<Vec<Slots>> {
        let relation = match follow_up::relation(items, refers, is_same_question) {
            // Background can narrow a request, but there is nothing in it to edit.
            _ if self.latest == 0 && self.steps.is_empty() => {
                if refers == Refers::Result {
                    Relation::Carry
                } else {
                    Relation::Either
                }
            }
            relation => relation,
        };
        if relation == Relation::Edit {
            self.is_edit = !is_same_question;
            let is_partial = |side: &till_retail::Selection| {
                side.period.is_some_and(|period| self.reader.calendar().is_partial(period))
            };
            self.edits_named_periods = earlier.query.compare.iter().any(is_partial);
            return self.edits(items);
        }
        let mut alone = match self.parse(items, None) {
            Err(Refusal::Unclear(_)) if relation != Relation::Fresh => {
                let mut slots = self.parse(items, Some(earlier))?;
                slots.query.period = slots
                    .query
                    .period
                    .filter(|_| slots.query.compare.is_empty() || slots.query.period != earlier.query.period);
                slots
            }
            other => other?,
        };
        if relation != Relation::Fresh {
            follow_up::inherit_metric(earlier, &mut alone, refers);
        }
        let mut base = earlier.clone();
        base.query
            .filters
            .retain(|filter| !self.reader.preferences.iter().any(|preference| preference.has(filter)));
        let mut carried = follow_up::carry(&base, &alone, items);
        if refers == Refers::Result {
            follow_up::carry_conditions(&base, &mut carried);
            // After figures by country, "their revenue" is each country's.
            let is_each = items.iter().any(|item| item.token == Token::Each || item.is_pointed_at())
                && base.subject.is_none();
            if is_each
                && is_same_question
                && carried.subject.is_none()
                && carried.query.by.is_empty()
                && !items.iter().any(|item| item.is("total") || item.token == Token::Together)
            {
                carried.query.by.clone_from(&base.query.by);
            }
        }
        Ok(match relation {
            _ if carried == alone => vec![alone],
            Relation::Carry => vec![carried],
            Relation::Either => {
                self.notes.push("It is not clear whether the selection named before still applies, so this is shown with and without it.".into());
                vec![carried, alone]
            }
            Relation::Edit | Relation::Fresh => {
                self.notes.extend(
                    (!is_same_question)
                        .then(|| "Read as a new question: the earlier selection does not apply.".into()),
                );
                vec![alone]
            }
        })
    }

    /// Edits each query of the last answer. They must be views of one selection, or come to the same.
    fn edits(&self, items: &[Item]) -> Outcome<Vec<Slots>> {
        let latest = &self.earlier[self.earlier.len().saturating_sub(self.latest.max(1))..];
        let mut edited: Vec<Slots> = Vec::new();
        let mut outcomes = 0;
        for earlier in latest {
            let new = self.parse(items, Some(&earlier.slots))?;
            let results = follow_up::edit(&earlier.slots, &new, items, self.reader.calendar())?;
            outcomes += usize::from(!edited.ends_with(&results));
            edited.extend(results);
        }
        let scope = |earlier: &Earlier| (earlier.slots.query.period, earlier.slots.query.filters.clone());
        if outcomes > 1 && latest.iter().any(|earlier| scope(earlier) != scope(&latest[0])) {
            return Err(Refusal::unclear(
                "The last answer had several parts. Which should change? Please ask it in full.",
            ));
        }
        Ok(edited)
    }

    /// Answers the ranking inside a clause first. Where only one of the two names a period, it is about both.
    fn with_nested(&mut self, mut items: Vec<Item>, range: Range<usize>) -> Outcome<Slots> {
        let has = |items: &[Item], token: Token| items.iter().any(|item| item.token == token);
        let is_all_time = |items: &[Item]| has(items, Token::AllTime) || has(items, Token::Everything);
        let mut inner = self.parse(&items[range.clone()], None)?;
        let is_timeless = is_all_time(&items[range.clone()]);
        let (Some(dimension), Some(rank)) = (inner.subject.clone(), &inner.rank) else {
            return Err(Refusal::Word(items[range.start].clone()));
        };
        let is_single = rank.only_last || rank.count.map_or(rank.is_singular, |count| count == 1);
        // The step is filled in below, once the ranking has been added.
        let link = Link {
            step: 0,
            dimension: dimension.clone(),
            row: is_single.then_some(0),
            purpose: Purpose::Keep,
        };
        let span = items[range.start].span.start..items[range.end - 1].span.end;
        items.splice(range, [Item { token: Token::Rows(link), text: "ranking".into(), span }]);
        let mut outer = self.parse(&items, None)?;

        let is_share = outer.links.iter().any(|link| link.purpose == Purpose::Share);
        if inner.query.all_periods().next().is_none() && !is_timeless {
            inner.query.period = outer.query.period;
        }
        if outer.query.all_periods().next().is_none()
            && !is_all_time(&items)
            && (is_share || !dimension.is_calendar())
        {
            outer.query.period = inner.query.period;
        }
        exchange_filters(&mut inner, &mut outer, &dimension, is_share);
        if outer.rank.is_some()
            && has(&items, Token::Each)
            && let Some(each) = outer.also_each.take()
        {
            outer.show_each(each);
        }
        self.notes.extend(inner.add_steps(&mut self.steps)?);
        outer
            .links
            .iter_mut()
            .filter(|link| link.dimension == dimension)
            .for_each(|link| link.step = self.steps.len() - 1);
        Ok(outer)
    }

    /// Applies remembered defaults, and makes comparisons fair.
    fn finish(&mut self, items: &[Item]) -> Outcome {
        if self.steps.len() > MAX_STEPS {
            return Err(Refusal::cannot(format!(
                "The question needs more than {MAX_STEPS} queries. Please ask it in parts."
            )));
        }
        for step in self.steps.iter_mut().chain(self.analysis.iter_mut().map(|request| &mut request.scope)) {
            for preference in self.reader.preferences {
                if !self.is_edit || preference.is_applied(&step.query) {
                    self.notes.extend(preference.apply(items, &mut step.query));
                }
            }
            label_sides(&mut step.query, items);
        }
        self.make_fair(self.reader.calendar(), items);
        Ok(())
    }
}

/// A clause takes the filters of the ranking inside it, but for those on what is `ranked`. For a share,
/// each takes all of the other's, so that the part and the whole are of the same lines.
fn exchange_filters(inner: &mut Slots, outer: &mut Slots, ranked: &Dimension, is_share: bool) {
    let unsaid = |own: &[Filter], other: &[Filter]| -> Vec<Filter> {
        let is_new = |filter: &&Filter| !own.iter().any(|own| own.dimension == filter.dimension);
        other.iter().filter(is_new).cloned().collect()
    };
    if is_share {
        let added = unsaid(&inner.query.filters, &outer.query.filters);
        inner.query.filters.extend(added);
        if inner.fallback.is_empty() && outer.query.metrics.first() == Some(&Metric::Returns) {
            inner.fallback.push(Metric::Returns);
        }
    }
    let mut added = unsaid(&outer.query.filters, &inner.query.filters);
    added.retain(|filter| is_share || filter.dimension != *ranked);
    outer.query.filters.extend(added);
}

/// In "the top products and the top customers in 2011", the year may be about both.
fn with_shared_scope(request: &[Item], next: &[Item]) -> Option<Vec<Item>> {
    let has_scope = request.iter().any(|item| {
        item.token.is_term() || matches!(item.token, Token::AllTime | Token::Everything | Token::Pointer(_))
    });
    let points_back =
        next.iter().any(|item| matches!(item.token, Token::Pointer(_) | Token::Continue | Token::Versus));
    let is_one_phrase =
        !request.last()?.is(",") && next.first()?.span.start <= request.last()?.span.end + " and ".len();
    let head = next.iter().position(|item| item.token.is_head())?;
    let first =
        head + next[head..].iter().position(|item| item.token.is_term() || item.token == Token::Exclude)?;
    let is_trailing = next[first..]
        .iter()
        .all(|item| item.token.is_term() || matches!(item.token, Token::Filler | Token::Exclude));
    (!has_scope && !points_back && is_one_phrase && is_trailing).then(|| [request, &next[first..]].concat())
}

/// A side that the question names with one word for many values, such as "EU" or "mornings", keeps that name.
fn label_sides(query: &mut till_retail::Query, items: &[Item]) {
    let name = |side: &till_retail::Selection| {
        let ([filter], None) = (&side.filters[..], side.period) else { return None };
        let item =
            items.iter().find(|item| item.token == Token::Value(filter.clone()) && !item.is_pointed_at())?;
        Some(match (item.text.trim_start_matches("the "), &filter.values[..]) {
            (_, [value]) if !crate::scan::is_region(&item.text) => value.clone(),
            (short, _) if short.len() < 5 && filter.dimension == Dimension::Country => short.to_uppercase(),
            (words, _) => crate::offers::capitalised(words),
        })
    };
    let has_many = query.compare.iter().flat_map(|side| &side.filters).any(|filter| filter.values.len() > 1);
    query.labels =
        query.compare.iter().map(name).collect::<Option<_>>().filter(|_| has_many).unwrap_or_default();
}
