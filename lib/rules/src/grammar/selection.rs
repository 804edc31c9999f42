//! Which lines a clause is about: its periods and values, kept or left out.

use till_retail::{Dimension, Filter, FilterOp, Lookup, Period, Selection};

use super::{Clause, Outcome};
use crate::reading::{Link, Purpose};
use crate::refusal::Refusal;
use crate::scan::{Ask, Count, Dates, Token};
use crate::slots::{Each, is_positive};

/// Words that make two values a list.
const JOINERS: &str = "and|or|,|plus|+";

impl Clause<'_> {
    /// Turns the list after "excluding" or "not", or before "excluded", into its complement.
    pub(super) fn exclusions(&mut self, word: &Token) -> Outcome {
        for at in self.all(|token| token == word) {
            let mut first = at;
            // "Not from the UK", "excluding orders from Spain".
            while let Some(next) =
                self.next_if(first, |token| token.is_head() || matches!(token, Token::Verb(_)))
            {
                first = next;
            }
            let Some(term) = self.next_if(first, Token::is_term) else { continue };
            (at..term).for_each(|between| self.left[between] = Token::Filler);
            let list = self.list_from(term, self.previous(at).is_none());
            list.iter().try_for_each(|&term| self.negate(term))?;
            let noun = list.last().map_or(at, |last| last + 1);
            if !self.is(at, "non|ex")
                && self.previous(at).is_some()
                && self.left.get(noun).is_some_and(Token::is_head)
            {
                self.take(noun);
            }
        }
        // "With the UK left out", "take Spain out".
        let is_postfix = |token: &Token| *token == Token::Excluded;
        for at in self.all(is_postfix) {
            let is_meant = !self.is(at, "out") || self.says(0..at, "take|taking");
            let Some(last) = self.all_in(0..at, Token::is_term).pop().filter(|_| is_meant) else { continue };
            let lists =
                self.all_in(0..at, Token::is_term).into_iter().map(|term| self.list_from(term, false));
            let list = lists.into_iter().find(|list| list.contains(&last)).unwrap_or_default();
            list.iter().try_for_each(|&term| self.negate(term))?;
            self.take(at);
        }
        Ok(())
    }

    /// The terms of the list that starts at one. A phrase that opens the clause ends at its comma.
    pub(super) fn list_from(&self, first: usize, opens_clause: bool) -> Vec<usize> {
        let mut list = vec![first];
        // In "excluding France, Spain led", Spain is in the list only if an "and" comes later.
        let mut certain = 1;
        while let Some(next) = self.next_if(list[list.len() - 1], Token::is_term) {
            let gap = list[list.len() - 1] + 1..next;
            let is_plain = gap.clone().all(|at| self.is(at, JOINERS) || self.is(at, "the"));
            let has_and = self.says(gap.clone(), "and|or");
            if !is_plain || !(has_and || self.says(gap, ",") && self.kind(first) == self.kind(next)) {
                break;
            }
            list.push(next);
            certain = if has_and || !opens_clause { list.len() } else { certain };
        }
        list.truncate(certain);
        list
    }

    /// What a term is a value of; a period is one of [`Dimension::Day`].
    pub(super) fn kind(&self, at: usize) -> Option<Dimension> {
        match &self.left[at] {
            Token::Value(filter) if filter.dimension == Dimension::Segment => Some(Dimension::Customer),
            Token::Value(filter) => Some(filter.dimension.clone()),
            Token::Period(_) => Some(Dimension::Day),
            Token::Rows(link) => Some(link.dimension.clone()),
            Token::Rest(dimension) => dimension.clone(),
            _ => None,
        }
    }

    fn negate(&mut self, at: usize) -> Outcome {
        self.left[at] = match &self.left[at] {
            Token::Value(filter) => Token::Value(filter.complement()),
            Token::Period(dates) => {
                Token::Value(self.calendar.filter(&[dates.period]).ok_or(self.refuse(at))?.complement())
            }
            Token::Rows(link) => Token::Rows(Link { purpose: Purpose::Exclude, ..link.clone() }),
            _ => return Err(self.refuse(at)),
        };
        Ok(())
    }

    /// Every term that no other rule took narrows the whole query.
    pub(super) fn selection(&mut self) -> Outcome {
        for at in self.all(|token| matches!(token, Token::All(_))) {
            self.all_of(at);
        }
        self.absorb_years();
        let terms = self.all(Token::is_term);
        let each = self.each_of_list(&terms);
        let is_apart = self.take_each_marker();
        let is_together = self.has(&Token::Together)
            || self.slots.query.summary.is_some()
            || !self.slots.query.among.is_empty();
        let (selection, links) = match (self.gather(&terms), &each) {
            (Ok(gathered), _) => gathered,
            // Periods such as a month and a year have no union, but can stand side by side.
            (Err(_), Some(Each::Sides(sides))) if !is_together && self.slots.query.compare.is_empty() => {
                self.slots.query.compare.clone_from(sides);
                self.take_all(|token| matches!(token, Token::Period(_)));
                return self.selection();
            }
            (Err(refusal), _) => return Err(refusal),
        };
        self.slots.query.period = selection.period;
        self.slots.query.filters.extend(selection.filters);
        self.slots.links.extend(links);
        self.take_all(|token| *token == Token::Both);
        let has_sides = !self.slots.query.compare.is_empty();
        match each {
            Some(Each::Sides(_)) if has_sides => {}
            Some(each) if is_apart && !self.has(&Token::Together) => self.slots.show_each(each),
            Some(each) if is_apart || !is_together => self.slots.also_each = Some(each),
            _ => {}
        }
        Ok(())
    }

    /// "All countries" lifts an earlier filter; by itself it may also ask for each.
    fn all_of(&mut self, at: usize) {
        let Token::All(dimension) = self.take(at) else { return };
        let is_filtered = self
            .earlier
            .is_some_and(|slots| slots.query.filters.iter().any(|filter| filter.dimension == dimension));
        let is_ranked = self.has(&Token::Rank) || self.asks(Ask::List);
        if dimension == Dimension::Country && is_ranked {
            self.left[at] = Token::Noun(dimension.clone(), Count::Many);
        } else if dimension == Dimension::Country
            && !is_filtered
            && !self.has(&Token::Together)
            && self.is(at.wrapping_sub(1), "for")
        {
            self.slots.also_each = Some(Each::Group(dimension.clone()));
        }
        self.slots.unfiltered.push(dimension);
    }

    /// In "2010, March only", the year has been given to the month.
    fn absorb_years(&mut self) {
        let periods = self.periods();
        for &(at, period) in &periods {
            let holds = |&(other, inner): &(usize, Period)| {
                let is_listed = self.says(at.min(other)..at.max(other), "and|or");
                self.left[other] != Token::Filler
                    && other != at
                    && self.calendar.contains(period, inner)
                    && !is_listed
            };
            if periods.iter().any(holds) {
                self.take(at);
            }
        }
    }

    pub(super) fn periods(&self) -> Vec<(usize, Period)> {
        let period = |(at, token): (usize, &Token)| match token {
            Token::Period(dates) => Some((at, dates.period)),
            _ => None,
        };
        self.left.iter().enumerate().filter_map(period).collect()
    }

    /// Takes an "each" that is about a list, as in "for each of France and Spain".
    fn take_each_marker(&mut self) -> bool {
        let is_noun = |token: &Token| token.dimension().is_some();
        let lone = self
            .all(|token| *token == Token::Each)
            .into_iter()
            .filter(|&at| !self.left.get(at + 1).is_some_and(is_noun));
        let lone: Vec<usize> = lone.filter(|&at| !self.is(at, "per")).collect();
        lone.iter().for_each(|&at| self.left[at] = Token::Filler);
        !lone.is_empty() || self.says_anywhere("separately|individually|respectively")
    }

    /// How to show one by one the first list among the terms, if there is one.
    pub(super) fn each_of_list(&self, terms: &[usize]) -> Option<Each> {
        terms.iter().find_map(|&first| match &self.left[first] {
            Token::Rows(link) if link.row.is_none() && link.purpose == Purpose::Keep => {
                Some(Each::Group(link.dimension.clone()))
            }
            Token::Value(filter) if filter.values.len() > 1 && self.items[first].is_pointed_at() => {
                Some(Each::Group(filter.dimension.clone()))
            }
            _ => {
                let is_kept =
                    |at: &usize| !matches!(&self.left[*at], Token::Value(filter) if !is_positive(filter));
                let list: Vec<usize> = terms
                    .iter()
                    .copied()
                    .filter(is_kept)
                    .filter(|&at| self.kind(at) == self.kind(first))
                    .collect();
                let mut sides: Vec<Selection> = list.iter().filter_map(|&at| self.side(at)).collect();
                sides.dedup();
                (sides.len() > 1).then(|| self.each(sides))
            }
        })
    }

    /// Single values of one dimension make rows of it; anything else is compared side by side.
    pub(super) fn each(&self, sides: Vec<Selection>) -> Each {
        let key = |side: &Selection| match (side.period, &side.filters[..]) {
            (Some(period), []) => self.calendar.unit(period),
            (None, [filter]) if filter.op == FilterOp::Is && filter.values.len() == 1 => {
                Some(filter.dimension.clone())
            }
            _ => None,
        };
        let first = sides
            .first()
            .and_then(key)
            .filter(|first| sides.iter().all(|side| key(side).as_ref() == Some(first)));
        first.map_or(Each::Sides(sides), Each::Group)
    }

    /// The selection of one period or value.
    pub(super) fn side(&self, at: usize) -> Option<Selection> {
        match &self.left[at] {
            Token::Value(filter) => Some(filter.clone().into()),
            Token::Period(dates) => Some(dates.period.into()),
            _ => None,
        }
    }

    /// Takes terms and makes one selection of them: values of one dimension are alternatives.
    pub(super) fn gather(&mut self, terms: &[usize]) -> Outcome<(Selection, Vec<Link>)> {
        let (mut selection, mut links) = (Selection::default(), Vec::new());
        let mut periods = Vec::new();
        for (index, &at) in terms.iter().enumerate() {
            let alike = terms[..index].iter().rfind(|&&other| self.kind(other) == self.kind(at));
            let is_listed = alike.is_none_or(|&other| {
                self.says(other..at, JOINERS) || self.had(|token| *token == Token::Versus)
            });
            match self.left[at].clone() {
                Token::Value(filter) => {
                    self.unite(&mut selection.filters, filter, is_listed).ok_or(self.refuse(at))?
                }
                Token::Period(dates) if is_listed => periods.push(self.checked_period(at, &dates)?),
                Token::Rows(link) => links.push(link),
                Token::Rest(_) => selection.filters.push(self.rest(at, &[])?),
                _ => return Err(self.refuse(at)),
            }
        }
        periods.dedup();
        selection.period =
            if let [period] = periods[..] { Some(period) } else { self.calendar.joined(&periods) };
        if let Some(&last) = terms.last().filter(|_| selection.period.is_none() && !periods.is_empty()) {
            selection.filters.push(self.calendar.filter(&periods).ok_or(self.refuse(last))?);
        }
        terms.iter().for_each(|&at| self.left[at] = Token::Filler);
        Ok((selection, links))
    }

    fn checked_period(&self, at: usize, dates: &Dates) -> Outcome<Period> {
        let (first, last) = self.calendar.days(dates.period);
        if first > last {
            return Err(Refusal::cannot(format!(
                "The period \"{}\" ends before it starts.",
                self.items[at].text
            )));
        }
        Ok(dates.period)
    }

    /// Adds a filter, as an alternative to one on the same dimension. `None` if they cannot be joined.
    pub(super) fn unite(&self, filters: &mut Vec<Filter>, new: Filter, is_listed: bool) -> Option<()> {
        let is_guest_or_segment = |one: &Filter, other: &Filter| {
            *one == Filter::guests() && other.dimension == Dimension::Segment && is_positive(other)
        };
        if filters.iter().any(|old| is_guest_or_segment(old, &new) || is_guest_or_segment(&new, old)) {
            return None;
        }
        let same = filters
            .iter_mut()
            .find(|old| old.dimension == new.dimension && is_positive(old) == is_positive(&new));
        match same {
            Some(old) if *old == new => {}
            Some(old) if is_positive(old) && !is_listed => {
                // "22423, the Regency cakestand" names one product twice.
                let (old_codes, new_codes) = (self.codes(old), self.codes(&new));
                let common: Vec<String> =
                    old_codes.into_iter().filter(|code| new_codes.contains(code)).collect();
                *old = Some(Filter::is(Dimension::Product, common))
                    .filter(|both| both.values.len() == 1 && new.dimension == Dimension::Product)?;
            }
            Some(old) if old.op == new.op => old.values.extend(new.values),
            Some(old) if is_positive(old) && new.dimension == Dimension::Product => {
                *old = Filter::is(Dimension::Product, [self.codes(old), self.codes(&new)].concat());
            }
            Some(old) if is_positive(old) => return None,
            _ => filters.push(new),
        }
        Some(())
    }

    fn codes(&self, filter: &Filter) -> Vec<String> {
        if filter.op != FilterOp::NameHas {
            return filter.values.clone();
        }
        filter
            .values
            .iter()
            .flat_map(|words| self.dataset.match_products(words))
            .map(|product| product.code)
            .collect()
    }

    /// The complement of the values named beside it or before it; failing those, "abroad" is outside the home country.
    pub(super) fn rest(&mut self, at: usize, named: &[Filter]) -> Outcome<Filter> {
        let wanted = self.kind(at);
        let fits = |filter: &&Filter| {
            let dimension =
                if filter.dimension == Dimension::Segment { &Dimension::Customer } else { &filter.dimension };
            is_positive(filter) && wanted.as_ref().is_none_or(|wanted| wanted == dimension)
        };
        let is_abroad = self.is(at, "abroad|overseas|international|internationally|foreign|export|exports");
        let earlier = self
            .earlier
            .iter()
            .flat_map(|slots| &slots.query.filters)
            .filter(|_| named.is_empty() && !is_abroad);
        let mut filters = Vec::new();
        for filter in named.iter().chain(earlier).filter(fits) {
            self.unite(&mut filters, filter.clone(), true).ok_or(self.refuse(at))?;
        }
        if let [filter] = &filters[..] {
            return Ok(filter.complement());
        }
        match self.home().filter(|_| is_abroad) {
            Some(home) => {
                self.note(format!("Read \"{}\" as outside {home}.", self.items[at].text));
                Ok(Filter::is_not(Dimension::Country, [home]))
            }
            None => Err(Refusal::unclear(format!("What should \"{}\" leave out?", self.items[at].text))),
        }
    }

    /// The shop's own country, which only sterling gives away.
    pub(super) fn home(&self) -> Option<String> {
        match self.dataset.lookup(&Dimension::Country, "United Kingdom") {
            Lookup::Found(home) if self.dataset.currency() == Some("GBP") => Some(home),
            _ => None,
        }
    }
}
