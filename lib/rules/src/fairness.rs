//! Makes the queries of a reading fair, and says where one was left as named.

use crate::calendar::Calendar;
use crate::plan::Plan;
use crate::scan::{Item, Token};

impl Plan<'_> {
    pub(crate) fn make_fair(&mut self, calendar: Calendar, items: &[Item]) {
        let is_asked = items.iter().any(|item| item.token == Token::LikeForLike);
        let named = items.iter().map(|item| match item.token {
            Token::Period(dates) if !dates.is_relative => 1 + usize::from(dates.ends.is_some()),
            _ => 0,
        });
        let names_both = (named.sum::<usize>() > 1 || self.edits_named_periods) && !is_asked;
        let mut uncut = Vec::new();
        for step in &mut self.steps {
            let periods = || step.query.compare.iter().filter_map(|side| side.period);
            let is_uneven = periods().count() > 1 && periods().any(|period| calendar.is_partial(period));
            step.query = step.query.fair();
            step.query.like_for_like = is_uneven && (!names_both || step.query.by.is_empty());
            if is_uneven && !step.query.like_for_like {
                self.notes.push(
                    "The periods are compared as named, although the data covers one only in part.".into(),
                );
                self.offers_cut = true;
            } else if is_uneven && names_both {
                uncut.push(crate::Step::from(step.query.with(|query| query.like_for_like = false)));
            }
        }
        self.steps.extend(uncut);
    }
}
