//! Comparisons and changes: which terms are the sides.

use std::collections::HashSet;

use till_retail::{Change, Dimension, Filter, Period, Selection, Series};

use super::{Clause, Outcome};
use crate::refusal::Refusal;
use crate::scan::{Ask, Count, Direction, Item, Token};
use crate::slots::{Each, is_positive};

impl Clause<'_> {
    pub(super) fn comparison(&mut self) -> Outcome {
        self.on_previous();
        if self.picked_unit().is_some()
            && self.had(Token::is_rank)
            && self.has_change()
            && self.slots.query.series.is_none()
        {
            self.take_as_series(Series::Change);
        }
        if self.slots.query.series.is_some() {
            return Ok(());
        }
        if let Some(unit) = self.latest.take() {
            return self.compare_latest(&unit);
        }
        let is_compared =
            self.find(|token| matches!(token, Token::Versus | Token::More(_) | Token::Change(_))).is_some()
                || self.had(|token| matches!(token, Token::OnPrevious(_)))
                    && self.find(|token| matches!(token, Token::Shift(..))).is_some();
        self.place_shifts()?;
        let is_choice =
            self.says_anywhere("or") && self.had(|token| token.is_rank() || *token == Token::Ask(Ask::Which));
        if !is_compared
            && !is_choice
            && !self.has_pairs()
            && self.find(|token| matches!(token, Token::Rest(_))).is_none()
        {
            return Ok(());
        }
        match self.sides(is_compared)? {
            Some(sides) => self.compare(sides),
            None if is_compared => self.without_sides(),
            None => Ok(()),
        }
    }

    /// Lists that have no one union: "France in 2010 and Spain in 2011", "November 2010 and 2011".
    fn has_pairs(&self) -> bool {
        let [(first, one), (second, other)] = self.periods()[..] else { return false };
        let is_year = |period| self.calendar.unit(period) == Some(Dimension::Year);
        let values = self.all(|token| matches!(token, Token::Value(filter) if is_positive(filter)));
        let has_list = values.windows(2).any(|pair| self.kind(pair[0]) == self.kind(pair[1]));
        let is_listed = self.says(first..second, "and") && !self.has(&Token::Together);
        is_listed
            && (has_list && !self.is_series()
                || !is_year(one) && is_year(other) && !self.calendar.overlap(one, other))
    }

    fn is_series(&self) -> bool {
        self.grain().is_some()
    }

    /// Where no period is named: this year against last, or the last whole month against the one before.
    fn compare_latest(&mut self, unit: &Dimension) -> Outcome {
        let pair = |unit: &Dimension| {
            let latest: Period =
                format!("{}_{unit}", if *unit == Dimension::Year { "this" } else { "last" }).parse().ok()?;
            let before = self.calendar.shift(latest, Some(unit), -1)?;
            (self.calendar.has_data(before) && !self.calendar.is_partial(before)).then_some([before, latest])
        };
        let Some(pair) = pair(unit).or_else(|| {
            pair(&Dimension::Month).filter(|_| !self.had(|token| matches!(token, Token::OnPrevious(_))))
        }) else {
            return Err(Refusal::unclear("Between which two periods should the change be measured?"));
        };
        let [before, latest] = pair.map(|period| self.calendar.label(period));
        self.note(format!("The question names no periods, so this compares {latest} with {before}."));
        self.compare(pair.map(Selection::from).into())
    }

    /// Turns "the year before" and "the same months of 2010" into periods.
    pub(super) fn place_shifts(&mut self) -> Outcome {
        for at in self.all(|token| matches!(token, Token::Shift(..) | Token::SamePeriod)) {
            let target = self
                .next_if(at, |token| matches!(token, Token::Period(_) | Token::Shift(..)))
                .filter(|_| self.left[at] == Token::SamePeriod);
            let anchor =
                self.periods().into_iter().find(|&(own, _)| Some(own) != target).map(|found| found.1);
            let earlier = self.earlier.and_then(|slots| slots.query.period);
            // "The same period" of a year that is still running ends where the data does.
            let is_same = self.had(|token| *token == Token::SamePeriod);
            let is_lone =
                self.earlier.is_some() && anchor.is_none() && !self.has(&Token::Versus) && !self.has_change();
            let earlier =
                earlier.map(|period| if is_same && is_lone { self.calendar.so_far(period) } else { period });
            let moved = match (self.take(at), target.map(|target| self.left[target].clone())) {
                (Token::Filler, _) | (Token::SamePeriod, None | Some(Token::Shift(..))) => continue,
                (Token::Shift(unit, way), _) => anchor.or(earlier).and_then(|period| {
                    self.calendar.shift(period, unit.as_ref(), if way == Direction::Up { 1 } else { -1 })
                }),
                (_, Some(Token::Period(year))) => {
                    anchor.or(earlier).and_then(|period| match year.is_relative {
                        true => self
                            .calendar
                            .shift(period, Some(&Dimension::Year), -1)
                            .filter(|_| year.period.to_string() == "last_year"),
                        false => self.calendar.in_year(period, self.calendar.year(year.period)?),
                    })
                }
                _ => None,
            };
            let unplaced =
                || Refusal::unclear(format!("Which period do you mean by \"{}\"?", self.items[at].text));
            self.left[target.unwrap_or(at)] = Token::Period(moved.ok_or_else(unplaced)?.into());
        }
        Ok(())
    }

    /// Takes the terms that are set against each other, in the order of the question.
    fn sides(&mut self, is_compared: bool) -> Outcome<Option<Vec<Selection>>> {
        self.complete_sides();
        let terms: Vec<usize> = self.all(|token| token.is_term() && !matches!(token, Token::Rows(_)));
        let of_kind = |kind: &Option<Dimension>| -> Vec<usize> {
            let fits = |at: &usize| {
                self.kind(*at) == *kind
                    || self.left[*at] == Token::Rest(None) && *kind != Some(Dimension::Day)
            };
            terms.iter().copied().filter(fits).collect()
        };
        let periods = of_kind(&Some(Dimension::Day));
        let is_kept = |at: &usize| !matches!(&self.left[*at], Token::Value(filter) if !is_positive(filter));
        let values = terms
            .iter()
            .filter(|at| !periods.contains(at))
            .map(|&at| of_kind(&self.kind(at)))
            .find(|list| list.len() > 1 && list.iter().any(is_kept));
        let sides = match (&periods[..], values) {
            // "France in 2010 and Spain in 2011": each value stands beside its own period.
            (&[early, late], Some(values))
                if values.len() == 2
                    && (values[0] < early) == (values[1] < late)
                    && values[1].min(late) > values[0].max(early) =>
            {
                vec![self.gather(&[values[0], early])?.0, self.gather(&[values[1], late])?.0]
            }
            ([_, _, ..], _) if is_compared || self.says_anywhere("or") || self.has_pairs() => {
                self.period_sides(&periods)?
            }
            (_, Some(values))
                if !self.has_change()
                    || periods.is_empty()
                    || self.says_anywhere("difference|gap|differ") =>
            {
                self.value_sides(&values)?
            }
            _ if is_compared => return self.implied_sides(&terms, &periods),
            _ => return Ok(None),
        };
        Ok(Some(sides))
    }

    fn has_change(&self) -> bool {
        self.find(|token| matches!(token, Token::Change(_))).is_some()
    }

    /// Beside a weekend, "weekdays" are the other days.
    fn complete_sides(&mut self) {
        if self.had(|token| token.is_value_of(&Dimension::Weekday)) {
            for at in self.all(|token| matches!(token, Token::Noun(Dimension::Weekday, _))) {
                if self.is(at, "weekday|weekdays") && self.says_anywhere("weekend|weekends") {
                    self.left[at] = Token::Rest(Some(Dimension::Weekday));
                }
            }
        }
    }

    /// In "November 2010 and 2011" or "last month against 2010", the bare year means that part of it.
    pub(super) fn period_sides(&mut self, terms: &[usize]) -> Outcome<Vec<Selection>> {
        let mut periods: Vec<Period> = terms.iter().filter_map(|&at| self.side(at)?.period).collect();
        // With no years, "January against December" means the December before it.
        let is_yearless =
            self.items.iter().all(|item| !matches!(item.token, Token::Period(dates) if dates.has_year));
        if let [first, second] = &mut periods[..]
            && is_yearless
            && self.calendar.add_months(*first, 11) == Some(*second)
        {
            *second = self.calendar.add_months(*second, -12).unwrap_or(*second);
        }
        let is_year = |period: Period| self.calendar.unit(period) == Some(Dimension::Year);
        let parts: Vec<Period> = periods.iter().copied().filter(|&period| !is_year(period)).collect();
        let frames = |year: Period| {
            is_year(year) && parts.len() > 1 && parts.iter().all(|&part| self.calendar.contains(year, part))
        };
        periods.retain(|&period| !frames(period));
        if let [part] = parts[..] {
            let occasion = terms
                .iter()
                .find_map(|&at| if let Token::Period(dates) = self.left[at] { dates.occasion } else { None });
            for year in periods.iter_mut().filter(|period| is_year(**period)) {
                *year = self
                    .calendar
                    .year(*year)
                    .and_then(|year| {
                        occasion.map_or_else(
                            || self.calendar.in_year(part, year),
                            |occasion| occasion.in_year(year),
                        )
                    })
                    .ok_or(self.refuse(terms[0]))?;
            }
        }
        let mut seen = HashSet::new();
        periods.retain(|&period| seen.insert(self.calendar.days(period)));
        terms.iter().for_each(|&at| self.left[at] = Token::Filler);
        Ok(periods.into_iter().map(Selection::from).collect())
    }

    /// Each value is a side, unless a list beside "versus" is to be taken together.
    fn value_sides(&mut self, terms: &[usize]) -> Outcome<Vec<Selection>> {
        let named: Vec<Filter> =
            terms.iter().filter_map(|&at| self.side(at)).flat_map(|side| side.filters).collect();
        let is_together = self.has(&Token::Together) && terms.len() > 2;
        let mut sides: Vec<Selection> = Vec::new();
        for &at in terms {
            let side = match self.left[at] {
                Token::Filler => continue,
                Token::Rest(_) => Selection::from(self.rest(at, &named)?),
                _ if is_together => self.gather(&self.list_from(at, false))?.0,
                _ => self.gather(&[at])?.0,
            };
            self.take(at);
            if !sides.contains(&side) {
                sides.push(side);
            }
        }
        Ok(sides)
    }

    /// One side is named, or none: the other is an end of its range, the earlier question's, or the period before.
    fn implied_sides(&mut self, terms: &[usize], periods: &[usize]) -> Outcome<Option<Vec<Selection>>> {
        let earlier = self.earlier.map(|slots| &slots.query);
        let period = periods
            .first()
            .and_then(|&at| if let Token::Period(dates) = self.left[at] { Some((at, dates)) } else { None });
        if let Some((at, dates)) = period.filter(|_| !self.is_series()) {
            let before = earlier.and_then(|query| query.period).filter(|_| {
                self.has(&Token::Versus)
                    || self.says_anywhere("up on|down on")
                    || self.items.iter().any(Item::is_pointed_at)
                    || self.had(|token| matches!(token, Token::Shift(..) | Token::OnPrevious(_)))
            });
            let pair = match (dates.ends, before) {
                (Some(ends), None) => Some(ends),
                (_, Some(before)) => {
                    let is_part = self.calendar.unit(dates.period) == Some(Dimension::Year)
                        && self.calendar.year(before).is_some();
                    let year = self.calendar.year(dates.period).filter(|_| is_part);
                    Some((
                        before,
                        year.and_then(|year| self.calendar.in_year(before, year)).unwrap_or(dates.period),
                    ))
                }
                // "How are sales compared with last year" sets this year against it.
                (None, None) if self.is_set_against(at) => {
                    let unit = self
                        .calendar
                        .unit(dates.period)
                        .filter(|unit| dates.is_relative || *unit == Dimension::Year);
                    let this = unit.and_then(|unit| format!("this_{unit}").parse().ok());
                    this.filter(|&this| !self.calendar.overlap(this, dates.period))
                        .map(|this| (dates.period, this))
                }
                (None, None) => self.period_before(dates.period).map(|before| (before, dates.period)),
            };
            if let Some(pair) = pair {
                self.take(at);
                return Ok(Some(vec![pair.0.into(), pair.1.into()]));
            }
        }
        let values: Vec<usize> = terms.iter().copied().filter(|at| !periods.contains(at)).collect();
        let [at] = values[..] else { return Ok(None) };
        let own = if self.side(at).is_none() { Some(self.rest(at, &[])?.into()) } else { self.side(at) };
        let dimension =
            own.iter().flat_map(|side| &side.filters).map(|filter| filter.dimension.clone()).next();
        let before = earlier.and_then(|query| {
            query.filters.iter().find(|filter| Some(&filter.dimension) == dimension.as_ref())
        });
        let other = match before {
            _ if !self.has(&Token::Versus) => return Ok(None),
            _ if self.take_all(|token| matches!(token, Token::Everything | Token::All(_))) => {
                Selection::default()
            }
            Some(filter) => filter.clone().into(),
            None => return Ok(None),
        };
        self.take(at);
        Ok(own.map(|own| vec![other, own]))
    }

    /// Whether a period follows "than", "against" or "up on".
    fn is_set_against(&self, at: usize) -> bool {
        let is_change_on = self.has_change()
            && self.is(at.wrapping_sub(1), "up on|down on|from|on")
            && self.items[at].text.starts_with("last");
        self.previous_if(at, |token| *token == Token::Versus).is_some() || is_change_on
    }

    /// "Grew in 2011" is against 2010. "Gained customers in 2011" is not a change at all.
    fn period_before(&mut self, period: Period) -> Option<Period> {
        let at = self.find(|token| matches!(token, Token::Change(_)))?;
        let is_ranked = self.had(Token::is_rank);
        let is_measured = matches!(self.left[at], Token::Change(Some(_)))
            || is_ranked
            || self.items[at].text.contains(" or ")
            || self.slots.query.change.is_some()
            || self.asks(Ask::HowMuch);
        let is_count = self.is(at, "lose|lost|gain|gained|drop|dropped") && !is_ranked;
        let before = self.calendar.shift(period, None, -1).filter(|_| is_measured && !is_count)?;
        self.slots
            .notes
            .push(format!("The change is from the period before, {}.", self.calendar.label(before)));
        Some(before)
    }

    /// Puts the sides in order, and asks for the change between two of them or else shows each.
    fn compare(&mut self, mut sides: Vec<Selection>) -> Outcome {
        let is_in_time = sides.iter().all(|side| side.period.is_some() && side.filters.is_empty());
        let says_than = self.items.iter().any(|item| item.text.ends_with("than"));
        let first_named = sides.first().cloned();
        // A change runs from the earlier period, or from what follows "than" or "versus".
        let is_implied = is_in_time && self.is_implied_pair();
        if is_in_time && (!says_than || is_implied) {
            sides.sort_by_key(|side| side.period.map(|period| self.calendar.days(period)));
        } else if sides.len() == 2
            && (says_than || self.had(|token| matches!(token, Token::Change(_) | Token::More(_))))
            && !self.says_anywhere("or")
        {
            sides.reverse();
        }
        let way = self.left.iter().find_map(|token| match token {
            Token::More(way) if sides.first() == first_named.as_ref() && !is_implied => Some(way.reversed()),
            Token::More(way) | Token::Change(Some(way)) => Some(*way),
            _ => None,
        });
        let is_yes_or_no = self.is(0, "did|do|does|is|are|was|were|has|have")
            && !self.says_anywhere("or|better|worse|improve|improved");
        self.slots.claim = way.filter(|_| is_yes_or_no && !self.asks(Ask::Which));
        self.take_nouns_of(&sides);
        self.take_all(|token| matches!(token, Token::Versus | Token::Both));
        let is_ranked = self.find(|token| token.is_rank() || *token == Token::Rank).is_some();
        let picks_rows = self.has(&Token::Ask(Ask::Who)) && is_in_time
            || self.all(|token| token.dimension().is_some()).into_iter().any(|at| {
                let is_asked = self
                    .previous_if(at, |token| matches!(token, Token::Ask(Ask::Which | Ask::List | Ask::What)))
                    .is_some()
                    || self.is(at + 1, "that|who|which|whose");
                is_asked
                    || Some(at) == self.counted && (self.left[at].counted().is_none() || self.counts_movers())
            });
        // "Which products grew" and "the top ten who spent less" keep the rows that moved that way.
        let more = self.find(|token| matches!(token, Token::More(_))).filter(|_| is_in_time);
        if sides.len() == 2 && (picks_rows && !is_ranked || is_ranked && more.is_some()) && way.is_some() {
            self.slots.moved = way;
            self.picked = self
                .picked
                .or(self.find(|token| token.dimension().is_some()).filter(|_| self.counted.is_none()));
            more.into_iter().for_each(|at| self.left[at] = Token::Change(way));
        }
        let is_change = self.has_change();
        if !is_ranked {
            self.take_all(|token| matches!(token, Token::Change(_)));
        }
        self.take_all(|token| matches!(token, Token::More(_)));
        let is_overlap = sides.contains(&Selection::default());
        let has_share = self.slots.query.share || self.slots.query.share_of.is_some();
        let is_asked = self.slots.moved.is_some()
            || self.had(|token| {
                matches!(token, Token::Versus | Token::More(_) | Token::OnPrevious(_) | Token::Rest(_))
            })
            || self.says_anywhere("or");
        let is_plain = is_asked
            && !is_ranked
            && !self.is_series()
            && self.earlier.is_none_or(|slots| {
                slots.rank.is_none() && !slots.query.by.iter().any(Dimension::is_calendar)
            });
        if sides.len() == 2
            && !is_overlap
            && !has_share
            && (is_plain || is_change && !(is_in_time && self.is_series()))
        {
            self.slots.query.change.get_or_insert(Change::Amount);
            self.slots.query.compare = sides;
            return Ok(());
        }
        self.slots.query.change = None;
        self.show_sides(sides);
        Ok(())
    }

    /// Whether the question names at most one of the two periods, and so speaks of the later.
    fn is_implied_pair(&self) -> bool {
        self.items.iter().filter(|item| matches!(item.token, Token::Period(_) | Token::Shift(..))).count() < 2
    }

    /// "How many customers spent more in 2011 than in 2010" counts those whose figure rose.
    fn counts_movers(&self) -> bool {
        let is_mover = |token: &Token| matches!(token, Token::More(_) | Token::Change(_));
        self.counted.is_some_and(|noun| !self.all_in(noun..self.left.len(), is_mover).is_empty())
    }

    fn show_sides(&mut self, sides: Vec<Selection>) {
        match self.each(sides.clone()) {
            Each::Group(dimension) if !dimension.is_calendar() => {
                let values = sides.into_iter().flat_map(|side| side.filters).flat_map(|filter| filter.values);
                self.slots.query.filters.push(Filter::is(dimension.clone(), values));
                self.slots.show_each(Each::Group(dimension));
            }
            _ => self.slots.query.compare = sides,
        }
    }

    /// In "which year was better, 2010 or 2011", the sides are the years, and nothing is ranked.
    fn take_nouns_of(&mut self, sides: &[Selection]) {
        let dimension = match self.each(sides.to_vec()) {
            Each::Group(dimension) => Some(dimension),
            Each::Sides(_) => {
                sides.iter().flat_map(|side| &side.filters).map(|filter| filter.dimension.clone()).next()
            }
        };
        let is_theirs = |at: &usize| {
            self.left[*at].dimension() == dimension
                && Some(*at) != self.counted
                && matches!(self.left[*at], Token::Noun(_, Count::One))
        };
        let nouns: Vec<usize> =
            self.all(|token| token.dimension().is_some()).into_iter().filter(is_theirs).collect();
        nouns.iter().for_each(|&at| self.left[at] = Token::Filler);
        let has_subject = self
            .all(|token| token.dimension().is_some())
            .into_iter()
            .any(|at| self.previous_if(at, |token| matches!(token, Token::Most(_))).is_none());
        if self.says_anywhere("or") && !has_subject {
            for at in self.all(Token::is_rank) {
                self.left[at] = if let Token::Best(_, Some(metric)) = self.left[at] {
                    Token::Metric(metric)
                } else {
                    Token::Filler
                };
            }
        }
    }

    /// With no sides, "compare" and "change" are about the rows of a table, or about several metrics.
    fn without_sides(&mut self) -> Outcome {
        if self.earlier.is_some_and(|slots| {
            slots.query.compare.len() > 1 || !slots.query.by.is_empty() && !self.has_change()
        }) {
            self.take_all(|token| matches!(token, Token::Versus | Token::More(_) | Token::Change(_)));
            return Ok(());
        }
        if let Some(at) = self.find(|token| matches!(token, Token::Change(_))) {
            let has_rows = self.had(Token::is_rank) || self.asks(Ask::Which) || self.asks(Ask::Who);
            let is_figure = self.is(at, "growth") || self.slots.query.change.is_some();
            if self.is_series() && !has_rows && (is_figure || self.is(at, "change|changes")) {
                self.take_as_series(Series::Change);
                return Ok(());
            }
            if self.is(at, "difference|gap|lose|lost|gain|gained") && !self.had(Token::is_rank) {
                return Err(Refusal::cannot(
                    "A change is measured between two periods, and the question does not name them.",
                ));
            }
            if self.periods().is_empty()
                && !self.is_series()
                && (has_rows || is_figure || self.asks(Ask::HowMuch) || self.asks(Ask::HowMany))
            {
                return self.compare_latest(&Dimension::Year);
            }
            if has_rows {
                return Err(Refusal::unclear("Between which two periods should the change be measured?"));
            }
            // "How does it differ by country" asks for those rows, and "how has it changed" for rows of time.
            let has_groups = self
                .find(|token| matches!(token, Token::By | Token::Each | Token::Noun(_, Count::Many)))
                .is_some()
                && self.is(at, "differ|differs|differences");
            self.left[at] = if has_groups { Token::Split } else { Token::Trend };
        }
        let has_rows = self.had(|token| {
            matches!(
                token,
                Token::By
                    | Token::Each
                    | Token::Every(_)
                    | Token::Trend
                    | Token::Noun(_, Count::Many)
                    | Token::Rows(_)
            )
        });
        let has_metrics = self.all(Token::is_metric).len() > 1;
        if (has_rows || has_metrics)
            && self.find(|token| matches!(token, Token::More(_))).is_none()
            && !self.says_anywhere("than")
        {
            self.take_all(|token| *token == Token::Versus);
        }
        match self.find(|token| matches!(token, Token::Versus | Token::More(_))) {
            Some(_) => Err(Refusal::unclear("What should be compared with what?")),
            None => Ok(()),
        }
    }
}
