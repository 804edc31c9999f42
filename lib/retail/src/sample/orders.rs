//! Draws the sample's customers and their invoices.

use chrono::{Datelike, Days, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta, Weekday};
use rand::{RngCore, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::catalogue::{HOME, MARKETS, OCCASIONAL, PRODUCTS};
use super::{FIRST_DAY, LAST_DAY, day};

const SEED: u64 = 2009;
/// Out of a hundred, how many of the orders due in each month are placed.
const DEMAND: [u32; 12] = [48, 46, 60, 52, 58, 56, 54, 56, 80, 90, 100, 78];
/// Opening hours, the busy ones several times.
const HOURS: [u32; 22] =
    [8, 9, 9, 10, 10, 10, 11, 11, 11, 12, 12, 12, 12, 13, 13, 13, 14, 14, 15, 15, 16, 17];

pub(super) struct Invoice {
    /// Its prefix until all invoices are numbered.
    pub id: String,
    pub at: NaiveDateTime,
    pub customer: Option<String>,
    pub country: &'static str,
    pub items: Vec<Item>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Item {
    pub code: &'static str,
    pub name: &'static str,
    pub quantity: i64,
    pub pence: i64,
}

struct Buyer {
    id: Option<String>,
    country: &'static str,
    /// Packs taken at a time. A guest takes single units at a higher price.
    packs: i64,
}

struct Shop {
    random: Xoshiro256PlusPlus,
    invoices: Vec<Invoice>,
    customers: u32,
}

/// Every invoice, in order of time.
pub(super) fn generate() -> Vec<Invoice> {
    let mut shop =
        Shop { random: Xoshiro256PlusPlus::seed_from_u64(SEED), invoices: Vec::new(), customers: 0 };
    for &(country, customers, packs) in MARKETS {
        (0..customers).for_each(|position| shop.regular_customer(country, packs, position));
    }
    for &(country, year) in OCCASIONAL {
        let (buyer, start) = (shop.new_buyer(country, 1), shop.below(120));
        shop.orders_between(&buyer, day(year, 2, 1) + Days::new(start.into()), day(year, 11, 20), 70);
    }
    shop.guests_and_write_offs();
    shop.bookkeeping();
    let mut invoices = shop.invoices;
    invoices.retain(|invoice| invoice.at.date() <= LAST_DAY);
    invoices.sort_by_key(|invoice| invoice.at);
    for (invoice, number) in invoices.iter_mut().zip(700_001..) {
        invoice.id += &number.to_string();
    }
    invoices
}

impl Shop {
    fn below(&mut self, limit: u32) -> u32 {
        ((u64::from(self.random.next_u32()) * u64::from(limit)) >> 32) as u32
    }

    fn chance(&mut self, percent: u32) -> bool {
        self.below(100) < percent
    }

    fn new_buyer(&mut self, country: &'static str, packs: i64) -> Buyer {
        self.customers += 1;
        // A stride through a prime range keeps an id from giving away its country.
        Buyer { id: Some((15_001 + self.customers * 389 % 997).to_string()), country, packs }
    }

    fn regular_customer(&mut self, country: &'static str, packs: i64, position: u32) {
        // Every market has a customer who stays from start to end.
        let is_loyal = position == 0 || self.chance(9);
        let packs = if is_loyal && self.chance(30) { packs * 3 } else { packs };
        let buyer = self.new_buyer(country, packs);
        let start = if position == 0 || self.chance(35) { self.below(90) } else { self.below(730) };
        let first = FIRST_DAY + Days::new(start.into());
        let stay = if is_loyal || self.chance(50) { 800 } else { self.below(300) };
        let gap = if is_loyal { 12 + self.below(20) } else { 40 + self.below(130) };
        self.orders_between(&buyer, first, LAST_DAY.min(first + Days::new(stay.into())), gap);
    }

    /// One order on the first day, and then some about every `gap` days, as the season allows.
    fn orders_between(&mut self, buyer: &Buyer, first: NaiveDate, last: NaiveDate, gap: u32) {
        let mut day = first;
        while day <= last {
            if day == first || self.chance(DEMAND[day.month0() as usize]) {
                self.order(buyer, day);
            }
            day = day + Days::new((1 + self.below(2 * gap)).into());
        }
    }

    fn order(&mut self, buyer: &Buyer, day: NaiveDate) {
        let mut items: Vec<_> =
            (0..1 + self.below(6) + self.below(8)).map(|_| self.item(buyer, day)).collect();
        if self.chance(4) {
            items.push(items[0]);
        }
        if buyer.id.is_some() && self.chance(14) {
            let item = items[self.below(items.len() as u32) as usize];
            let quantity = if self.chance(50) { item.quantity } else { 1 + item.quantity / 3 };
            let later = day + Days::new((6 + self.below(20)).into());
            self.add("C", buyer, later, vec![Item { quantity: -quantity, ..item }]);
        }
        if buyer.country != HOME {
            items.push(Item {
                code: "POST",
                name: "POSTAGE",
                quantity: (1 + self.below(3)).into(),
                pence: 1_800,
            });
        } else if buyer.id.is_none() {
            items.push(Item {
                code: "DOT",
                name: "WEB POSTAGE",
                quantity: 1,
                pence: (295 + self.below(900)).into(),
            });
        }
        self.add("", buyer, day, items);
    }

    fn item(&mut self, buyer: &Buyer, day: NaiveDate) -> Item {
        let count = PRODUCTS.len() as u32;
        let product = loop {
            // The lesser of two draws favours the start of the list, and tastes abroad start elsewhere.
            let rank = self.below(count).min(self.below(count));
            let rank = if self.chance(25) { rank / 8 } else { rank };
            let product = &PRODUCTS[((rank + if buyer.country == HOME { 0 } else { 7 }) % count) as usize];
            if self.below(10) < product.season.appeal(day.month()) {
                break product;
            }
        };
        let (quantity, pence) = match (&buyer.id, buyer.packs * i64::from(1 + self.below(3) * self.below(3)))
        {
            (None, _) => ((1 + self.below(4)).into(), product.pence * 2),
            (_, packs @ 6..) => (packs * product.pack, product.pence * 85 / 100),
            (_, packs) => (packs * product.pack, product.pence),
        };
        Item { code: &product.code, name: &product.name, quantity, pence }
    }

    fn guests_and_write_offs(&mut self) {
        let guest = Buyer { id: None, country: HOME, packs: 1 };
        for day in FIRST_DAY.iter_days().take_while(|&day| day <= LAST_DAY) {
            if day == FIRST_DAY || day == LAST_DAY || self.chance(DEMAND[day.month0() as usize] / 2) {
                self.order(&guest, day);
            }
            if self.chance(6) {
                let item = self.item(&guest, day);
                self.add(
                    "",
                    &guest,
                    day,
                    vec![Item { name: "damaged", quantity: -12 * item.quantity, pence: 0, ..item }],
                );
            }
        }
    }

    /// The entries that make a plain sum of the lines wrong.
    fn bookkeeping(&mut self) {
        let office = Buyer { id: None, country: HOME, packs: 1 };
        let entry = |code, name, quantity, pence| vec![Item { code, name, quantity, pence }];
        for month in 1..=11 {
            for year in [2010, 2011] {
                let fee = (1_500 + self.below(4_000)).into();
                self.add("C", &office, day(year, month, 26), entry("BANK CHARGES", "Bank charges", -1, fee));
            }
        }
        self.add("", &office, day(2010, 3, 17), entry("M", "Manual entry", 1, 184_000));
        self.add("A", &office, day(2010, 7, 19), entry("B", "Bad debt", 1, -265_000));
        // A slip of the keyboard, cancelled minutes later: the largest sale if returns are ignored.
        let (buyer, product) = (self.new_buyer(HOME, 1), &PRODUCTS[PRODUCTS.len() - 13]);
        self.add("", &buyer, day(2011, 1, 18), entry(&product.code, &product.name, 9_600, product.pence));
        let at = self.invoices.last().map_or(NaiveDateTime::MIN, |sale| sale.at) + TimeDelta::minutes(14);
        let items = entry(&product.code, &product.name, -9_600, product.pence);
        self.invoices.push(Invoice { id: "C".to_owned(), at, customer: buyer.id, country: HOME, items });
    }

    fn add(&mut self, prefix: &str, buyer: &Buyer, day: NaiveDate, items: Vec<Item>) {
        // The shop is closed on Saturdays, whose orders wait a few days.
        let wait = if day.weekday() == Weekday::Sat { [1, 2, 3, 5, 5][self.below(5) as usize] } else { 0 };
        let minutes = 60 * HOURS[self.below(HOURS.len() as u32) as usize] + self.below(60);
        let at = (day + Days::new(wait)).and_time(NaiveTime::MIN) + TimeDelta::minutes(minutes.into());
        self.invoices.push(Invoice {
            id: prefix.to_owned(),
            at,
            customer: buyer.id.clone(),
            country: buyer.country,
            items,
        });
    }
}
