//! Every dimension as integer codes that sort as its keys do, and the way back to text.

use chrono::{Datelike, Month, NaiveDate, Weekday};

use super::clusters::cluster_name;
use super::dictionary::Dictionary;
use super::{Clusters, Dataset, MISSING, Segment};
use crate::{Cell, Dimension, Period, QueryError};

const WEEKDAYS: [&str; 7] = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];
const ORDER_TYPES: [&str; 3] = ["first", "repeat", "guest"];

/// Days from 1 January of the year 1, which is day 1 and a Monday.
pub(crate) fn day_number(date: NaiveDate) -> u32 {
    date.num_days_from_ce().try_into().unwrap_or_default()
}

pub(crate) fn date_of(day: u32) -> NaiveDate {
    NaiveDate::from_num_days_from_ce_opt(day as i32).unwrap_or_default()
}

pub(crate) fn month_number(date: NaiveDate) -> u32 {
    date.year_ce().1 * 12 + date.month0()
}

/// The code of a dimension that depends on the date alone.
pub(crate) fn date_code(dimension: &Dimension, date: NaiveDate) -> u32 {
    match dimension {
        Dimension::Year => month_number(date) / 12,
        Dimension::Quarter => month_number(date) / 3,
        Dimension::Month | Dimension::Cohort => month_number(date),
        Dimension::Week => day_number(date).div_ceil(7),
        Dimension::Weekday => date.weekday().number_from_monday(),
        Dimension::MonthOfYear => date.month(),
        Dimension::DayOfMonth => date.day(),
        _ => day_number(date),
    }
}

impl Dataset {
    pub(crate) fn dictionary(&self, dimension: &Dimension) -> Option<&Dictionary> {
        let columns = self.columns();
        match dimension {
            Dimension::Country => Some(&columns.countries),
            Dimension::Product => Some(&columns.product_codes),
            Dimension::Customer => Some(&columns.customer_ids),
            Dimension::Order => Some(&columns.order_ids),
            Dimension::Column(name) => columns.extra_values.get(self.extra_index(name)?),
            _ => None,
        }
    }

    fn extra_index(&self, name: &str) -> Option<usize> {
        self.info().columns.iter().position(|column| column == name)
    }

    /// The codes of every line, for a dimension that can differ within a batch.
    pub(crate) fn line_codes(&self, dimension: &Dimension) -> Option<&[u32]> {
        let lines = &self.columns().lines;
        match dimension {
            Dimension::Product => Some(&lines.product),
            Dimension::Column(name) => lines.extras.get(self.extra_index(name)?).map(Vec::as_slice),
            _ => None,
        }
    }

    /// The codes of these batches, for any other dimension.
    pub(crate) fn batch_codes(&self, dimension: &Dimension, batches: &[u32]) -> Result<Vec<u32>, QueryError> {
        let (all, customers) = (&self.columns().batches, &self.columns().customers);
        let pick = |column: &[u32]| batches.iter().map(|&batch| column[batch as usize]).collect::<Vec<_>>();
        let by_customer =
            |codes: &[u32]| pick(&all.customer).iter().map(|&customer| codes[customer as usize]).collect();
        Ok(match dimension {
            Dimension::Country => pick(&all.country),
            Dimension::Customer => pick(&all.customer),
            Dimension::Order => pick(&all.order),
            Dimension::Hour => pick(&all.second).iter().map(|second| second / 3600 + 1).collect(),
            Dimension::Cohort => by_customer(&customers.cohort),
            Dimension::Cluster => by_customer(self.customer_clusters()?),
            Dimension::Segment => {
                let code =
                    |customer| customers.segment(customer).map_or(MISSING, |segment| segment as u32 + 1);
                by_customer(&(0..customers.cohort.len()).map(code).collect::<Vec<_>>())
            }
            Dimension::OrderType => {
                let code = |batch: usize| match all.customer[batch] {
                    MISSING => 3,
                    _ if customers.is_first_order(all, batch) => 1,
                    _ => 2,
                };
                batches.iter().map(|&batch| code(batch as usize)).collect()
            }
            Dimension::MonthsSinceFirst => {
                let months = self.batch_codes(&Dimension::Month, batches)?;
                let age = |(month, cohort): (&u32, u32)| {
                    if cohort == MISSING { MISSING } else { (month + 1).saturating_sub(cohort) }
                };
                months.iter().zip(self.batch_codes(&Dimension::Cohort, batches)?).map(age).collect()
            }
            _ => {
                let mut codes = pick(&all.day);
                for same_day in codes.chunk_by_mut(|a, b| a == b) {
                    same_day.fill(date_code(dimension, date_of(same_day[0])));
                }
                codes
            }
        })
    }

    /// Whether the product with this code has a sale or return line.
    pub(crate) fn is_merchandise(&self, product: &str) -> bool {
        self.code(&Dimension::Product, product)
            .is_some_and(|code| self.columns().merchandise[code as usize] != 0)
    }

    /// A code as it stands in a table.
    pub(crate) fn key(&self, dimension: &Dimension, code: u32) -> Cell {
        let Some(index) = code.checked_sub(1) else { return Cell::Empty };
        Cell::Text(match dimension {
            Dimension::Hour | Dimension::MonthsSinceFirst => return Cell::Int(index.into()),
            Dimension::Year | Dimension::DayOfMonth => code.to_string(),
            Dimension::OrderType => ORDER_TYPES[index as usize % ORDER_TYPES.len()].to_owned(),
            Dimension::Quarter => format!("{}-Q{}", code / 4, code % 4 + 1),
            Dimension::Month | Dimension::Cohort => format!("{}-{:02}", code / 12, code % 12 + 1),
            Dimension::Week => date_of(code * 7).format("%G-W%V").to_string(),
            Dimension::Day => date_of(code).to_string(),
            Dimension::Weekday => WEEKDAYS[index as usize % 7].to_owned(),
            Dimension::MonthOfYear => Month::try_from(code as u8).map_or("", |month| month.name()).to_owned(),
            Dimension::Segment => Segment::ALL[index as usize % Segment::ALL.len()].to_string(),
            Dimension::Cluster => cluster_name(code),
            _ => self.dictionary(dimension).map_or("", |texts| texts.get(code)).to_owned(),
        })
    }

    /// The code of a key. Texts from the data must be spelt exactly; other keys are parsed.
    pub(crate) fn code(&self, dimension: &Dimension, key: &str) -> Option<u32> {
        if let Some(dictionary) = self.dictionary(dimension) {
            return dictionary.find(key);
        }
        let key = key.to_lowercase();
        let number = |text: &str| text.trim().parse::<u16>().ok().map(u32::from);
        match dimension {
            Dimension::Hour => {
                number(key.trim_end_matches(":00")).filter(|&hour| hour < 24).map(|hour| hour + 1)
            }
            Dimension::MonthsSinceFirst => number(&key).map(|months| months + 1),
            Dimension::DayOfMonth => {
                number(key.trim_end_matches(char::is_alphabetic)).filter(|day| (1..=31).contains(day))
            }
            Dimension::OrderType => {
                (1..).zip(ORDER_TYPES).find(|known| known.1 == key.trim_end_matches('s')).map(|known| known.0)
            }
            Dimension::Weekday => {
                let day = key.parse::<Weekday>().or_else(|_| key.trim_end_matches('s').parse());
                day.ok().map(|day| day.number_from_monday())
            }
            Dimension::MonthOfYear => {
                let named = key.parse::<Month>().ok().map(|month| month.number_from_month());
                named.or(number(&key)).filter(|month| (1..=12).contains(month))
            }
            Dimension::Segment => segment_named(&key).map(|segment| segment as u32 + 1),
            Dimension::Cluster => number(key.trim_start_matches("cluster"))
                .filter(|&n| (1..=Clusters::DEFAULT_COUNT as u32).contains(&n)),
            _ => {
                // The text must name exactly one year, quarter, month, week or day.
                let (first, last) = key.parse::<Period>().ok()?.dates(self.last_day());
                let days = [first?.pred_opt()?, first?, last?, last?.succ_opt()?];
                let [before, code, end, after] = days.map(|day| date_code(dimension, day));
                (before != code && code == end && end != after).then_some(code)
            }
        }
    }
}

fn segment_named(name: &str) -> Option<Segment> {
    match name.replace(['-', '_', ' '], "").trim_end_matches('s') {
        "vip" => Some(Segment::Vip),
        "atrisk" => Some(Segment::AtRisk),
        "churned" | "lapsed" => Some(Segment::Churned),
        "regular" => Some(Segment::Regular),
        _ => None,
    }
}
