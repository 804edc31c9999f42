//! Makes compared periods cover the same days.

use chrono::NaiveDate;

use super::{Period, Query, same_point};
use crate::Dataset;

type Days = (NaiveDate, NaiveDate);

/// Months, quarters and years differ in length by up to this many days.
const MOST_SLACK: i64 = 3;

impl Dataset {
    /// Cuts the compared periods if the query asks for that, and leaves `like_for_like` set only where they are cut.
    pub(super) fn align_periods(&self, query: &mut Query, notes: &mut Vec<String>) {
        let today = self.last_day();
        // On a month's last day, this month is also the last whole one. Set against itself, it means the one before.
        if let [first, second] = &mut query.compare[..]
            && let (Some(a), Some(b)) = (first.period, second.period)
            && a != b
            && a.is_relative()
            && b.is_relative()
            && a.dates(today) == b.dates(today)
        {
            for period in [&mut first.period, &mut second.period] {
                *period = period.map(|own| own.before(today).filter(|_| own.is_the_last()).unwrap_or(own));
            }
        }
        if !std::mem::take(&mut query.like_for_like)
            || query.all_metrics().any(|metric| metric.is_retention())
        {
            return;
        }
        let Some(periods) = self.comparable_days(query) else { return };
        let Some(cut) = self.common_days(&periods) else {
            notes.push("These periods cannot be compared like for like, because the data has no days that they share.".to_owned());
            return;
        };
        let as_period = |&(first, last): &Days| Period::between(Some(first), Some(last));
        // A query that was cut before stays marked as such.
        let was_cut = |days: &Days| {
            (days.0 == self.first_day() || days.1 == today) && !as_period(days).is_regular(today)
        };
        query.like_for_like = cut != periods || periods.iter().any(was_cut);
        if cut != periods {
            query.compare.iter_mut().zip(&cut).for_each(|(side, days)| side.period = Some(as_period(days)));
        }
    }

    /// The days of the compared periods, if they differ, are about equally long and all have some of the data's days.
    fn comparable_days(&self, query: &Query) -> Option<Vec<Days>> {
        let days = |period: Option<Period>| {
            let (first, last) = period?.dates(self.last_day());
            first.zip(last).filter(|days| days.0 <= self.last_day() && days.1 >= self.first_day())
        };
        let periods: Vec<_> = query.compare.iter().map(|side| days(side.period)).collect::<Option<_>>()?;
        let lengths = || periods.iter().map(|days| (days.1 - days.0).num_days());
        let (shortest, longest) = (lengths().min()?, lengths().max()?);
        let slack = if shortest >= 27 { MOST_SLACK } else { 0 };
        (longest - shortest <= slack && periods.iter().any(|days| *days != periods[0])).then_some(periods)
    }

    /// The part of each period that the data has of all of them.
    fn common_days(&self, periods: &[Days]) -> Option<Vec<Days>> {
        let cut = |&own: &Days| {
            let (mut first, mut last) = own;
            for &other in periods {
                first = first.max(same_point(other.0.max(self.first_day()), other, own)?);
                last = last.min(same_point(other.1.min(self.last_day()), other, own)?);
            }
            (first <= last).then_some((first, last))
        };
        periods.iter().map(cut).collect()
    }
}
