//! Customers' names and email addresses. They are for display, look-up and export, and are never dimensions.

use std::borrow::Cow;
use std::collections::BTreeSet;

use aho_corasick::AhoCorasick;
use chrono::{Month, Weekday};

use super::{Dataset, is_country};

/// What a stand-in starts with. A number follows.
const STAND_IN: &str = "person_";

/// What is known of a customer beside the id.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Contact<'a> {
    /// The customer's name.
    pub name: Option<&'a str>,
    /// The customer's email address.
    pub email: Option<&'a str>,
}

/// Every name and email address of a data set, sorted, and a search for all of them at once.
pub(super) struct PersonalTexts {
    texts: Vec<String>,
    /// `None` if there are more texts than one search can hold.
    search: Option<AhoCorasick>,
}

impl Dataset {
    /// The name and email address of the customer with this id, as far as the files gave them.
    pub fn contact(&self, customer: &str) -> Contact<'_> {
        let columns = self.columns();
        let Some(code) = columns.customer_ids.find(customer) else { return Contact::default() };
        let [name, email] = [&columns.customer_names, &columns.customer_emails]
            .map(|texts| Some(texts.get(code)).filter(|text| !text.is_empty()));
        Contact { name, email }
    }

    /// Whether any customer has a name.
    pub fn has_customer_names(&self) -> bool {
        self.columns().customer_names.texts().any(|name| !name.is_empty())
    }

    /// Whether any customer has an email address.
    pub fn has_customer_emails(&self) -> bool {
        self.columns().customer_emails.texts().any(|email| !email.is_empty())
    }

    /// The ids of the customers with this full name or email address, in any letter case.
    pub fn customers_named(&self, text: &str) -> Vec<&str> {
        let (columns, wanted) = (self.columns(), text.trim().to_lowercase());
        let is_wanted =
            |text: &str| !text.is_empty() && text.chars().flat_map(char::to_lowercase).eq(wanted.chars());
        (0..columns.customer_ids.len() as u32)
            .filter(|&code| {
                is_wanted(columns.customer_names.get(code)) || is_wanted(columns.customer_emails.get(code))
            })
            .map(|code| columns.customer_ids.get(code))
            .collect()
    }

    /// The text with a stand-in such as `person_12` for each customer's full name and email address, also
    /// where one serves as the id. Use it on everything that goes to a hosted model.
    pub fn hide_contacts<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let PersonalTexts { texts, search } = self.personal_texts();
        let Some(Ok(found)) = search.as_ref().map(|search| search.try_find_overlapping_iter(text)) else {
            return Cow::Borrowed("(withheld, because the customers' names could not be hidden)");
        };
        let is_exact = |found: &aho_corasick::Match| texts[found.pattern()] == text[found.range()];
        let mut found: Vec<_> = found
            .filter(|found| {
                let (before, after) = (&text[..found.start()], &text[found.end()..]);
                // A name of one word may also be an ordinary word, so there the capitals must agree.
                (is_exact(found) || texts[found.pattern()].contains([' ', '@']))
                    && !before.ends_with(char::is_alphanumeric)
                    && !after.starts_with(char::is_alphanumeric)
            })
            .collect();
        if found.is_empty() {
            return Cow::Borrowed(text);
        }
        found.sort_by_key(|found| (found.start(), std::cmp::Reverse(found.end()), !is_exact(found)));
        let (mut hidden, mut done) = (String::new(), 0);
        for found in found {
            if found.start() >= done {
                hidden += &format!("{}{STAND_IN}{}", &text[done..found.start()], found.pattern().as_usize());
                done = found.end();
            }
        }
        Cow::Owned(hidden + &text[done..])
    }

    /// Undoes [`hide_contacts`](Self::hide_contacts), in a model's reply or in an argument of its tool call.
    pub fn reveal_contacts<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let (mut revealed, mut done) = (String::new(), 0);
        // A model may start a sentence with a stand-in, and so with a capital.
        for (start, _) in text.to_ascii_lowercase().match_indices(STAND_IN) {
            let rest = &text[start + STAND_IN.len()..];
            let digits = &rest[..rest.find(|letter: char| !letter.is_ascii_digit()).unwrap_or(rest.len())];
            if let Some(own) =
                digits.parse().ok().and_then(|index: usize| self.personal_texts().texts.get(index))
            {
                revealed.extend([&text[done..start], own]);
                done = start + STAND_IN.len() + digits.len();
            }
        }
        if done == 0 { Cow::Borrowed(text) } else { Cow::Owned(revealed + &text[done..]) }
    }

    fn personal_texts(&self) -> &PersonalTexts {
        self.0.personal_texts.get_or_init(|| {
            let all =
                [Some(self), self.cancelled()].into_iter().flatten().map(Self::columns).flat_map(|columns| {
                    let ids = columns.customer_ids.texts().filter(|id| id.contains('@'));
                    ids.chain(columns.customer_names.texts()).chain(columns.customer_emails.texts())
                });
            // Hiding a customer called May or Jordan would hide the month or the country from the model.
            let says_more = |text: &&str| {
                text.parse::<Month>().is_ok()
                    || text.parse::<Weekday>().is_ok()
                    || (text.len() > 3 && is_country(text))
            };
            let texts: BTreeSet<_> = all
                .filter(|text| text.len() > 1 && text.contains(char::is_alphabetic) && !says_more(text))
                .collect();
            let texts: Vec<_> = texts.into_iter().map(str::to_owned).collect();
            PersonalTexts {
                search: AhoCorasick::builder().ascii_case_insensitive(true).build(&texts).ok(),
                texts,
            }
        })
    }
}
