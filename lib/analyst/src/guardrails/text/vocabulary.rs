//! The English that the checks know. Lists are words separated by spaces.

use std::collections::HashMap;
use std::sync::LazyLock;

use till_retail::Metric::{self, *};
use till_retail::{Dimension, Field};

use super::{Kind, Label, Token, is_in};

pub const RISES: &str = "rose rise rises risen rising grew grow grows grown growing growth increase increased \
    increases increasing climbed climbs climbing gain gained gains jumped jump surged soared up upward uptick \
    doubled tripled recovered rebounded leapt leaped spiked expanded";
pub const FALLS: &str = "fell fall falls fallen falling drop dropped drops dropping decline declined declines \
    declining decrease decreased decreases decreasing shrank shrunk slipped slid dip dipped lost loss losses down \
    downward plunged slumped halved contracted reduction eased tumbled sank plummeted collapsed dwindled shed";
pub const GREATER: &str = "more higher greater larger bigger stronger above ahead beat beats beating outsold \
    outsells outspent exceeded exceeds exceeding overtook overtaken overtakes overtaking \
    outperformed surpassed outpaced";
pub const LESSER: &str = "less lower fewer smaller weaker below behind trailed trails trailing lagged";
pub const HIGHEST: &str = "highest largest biggest greatest best top most busiest strongest peak peaked peaks \
    led leads leading leader topped tops dominated dominates bestseller";
pub const LOWEST: &str = "lowest smallest worst least fewest weakest quietest slowest bottom bottomed trough";
pub const ORDINALS: &str = "first second third fourth fifth sixth seventh eighth ninth tenth";
pub const NEGATIONS: &str = "not no never neither nor cannot without missed failed";
/// Words that may stand between a preposition and its figure.
pub const HEDGES: &str = "about around approximately approx roughly nearly almost just over under some only \
    a an the its ~ ≈";
/// Words that say a figure is of everything.
pub const WHOLE: &str = "total overall all whole entire including includes included worldwide global globally \
    company business combined";
/// Measures that a table holds only if it says so.
pub const ABSENT_COLUMNS: &str = "profit profits profitability margin margins ebitda roi cogs conversion";
/// Segments that other tools have.
pub const FOREIGN_SEGMENTS: &str = "platinum gold silver bronze diamond premium elite champions hibernating";

/// Words that start sentences and headings, and so say nothing by their capital.
const ORDINARY: &str = "a about above according across active activity additionally after against all almost also \
    although altogether among amount an analysis and annual another answer any approximately are around as at \
    average based because before behind below between both bottom breakdown but by category change close code \
    collectively combined compared comparing comparison count currently daily data date definition demand despite \
    details did difference during each either even every everyone everything except excluding existing few figure \
    figures finally findings for from full further given good gross group growth guest guests had has have headline \
    here highlights how however i id identified if in including individual insight international is it item items \
    its just keep key known last leaving like list looking loyal many marketing mean meanwhile median metric monthly \
    most much name nearly net new next no none nobody not notably note notes nothing now number of on once one only \
    or other others otherwise our out outside over overall overview people per percentage performance period place \
    please plus put quarterly query rank ranked ranking rate rates recent remaining repeat rest result results \
    returning rfm roughly rounding row s same selection selling several share shop short since size so sold some source \
    standard store such summary sure t table taken takeaway than that the their them then there these they things \
    this those though through throughout to together total totals trade trading trend typical typically under \
    unfortunately unique unlike until using value versus was we weekly were what when where whereas which while who \
    with within without yearly yes yet you your";

pub fn is_ordinary(word: &str) -> bool {
    [ORDINARY, RISES, FALLS, GREATER, LESSER, HIGHEST, LOWEST, ORDINALS, WHOLE]
        .iter()
        .any(|list| is_in(word, list))
        || dimension_noun(word).is_some()
}

/// The dimension that a noun such as "markets" stands for.
pub fn dimension_noun(word: &str) -> Option<Dimension> {
    let singular = word
        .strip_suffix("ies")
        .map_or_else(|| word.trim_end_matches('s').to_owned(), |stem| format!("{stem}y"));
    Some(match singular.as_str() {
        "market" | "nation" => Dimension::Country,
        "sku" | "seller" | "item" | "code" | "design" => Dimension::Product,
        "buyer" | "client" | "account" | "spender" | "shopper" => Dimension::Customer,
        "invoice" => Dimension::Order,
        "tier" => Dimension::Segment,
        "date" => Dimension::Day,
        name => Dimension::BUILT_IN.iter().find(|dimension| dimension.name() == name)?.clone(),
    })
}

/// Words that are no metric's synonym in a question, but can stand for one or more in an answer.
const LOOSE_PHRASES: &[(&str, &[Metric])] = &[
    ("spend,spent,net of returns,net of refunds,after returns,after refunds", &[Revenue]),
    ("before returns,before refunds,before any returns,excluding returns", &[GrossRevenue]),
    ("refunded", &[Returns]),
    (
        "returned,sent back,came back",
        &[Returns, UnitsReturned, ReturnRate, Retention, CohortRetention, RepeatRate],
    ),
    ("unit,units,quantity,volume,pieces", &[Units, UnitsReturned]),
    ("items", &[Units, UnitsReturned, Products]),
    ("postage,fees", &[Charges]),
    ("order,orders,invoices,transactions,purchases", &[Orders, OrdersPerCustomer, ReturnOrders]),
    ("customer,customers,buyers,people,shoppers,clients", &[Customers, NewCustomers, ReturningCustomers]),
    ("skus", &[Products]),
    ("average order,order value,order values,per order,basket,baskets,order sizes", &[AverageOrderValue]),
    ("price,per unit,per item", &[AveragePrice]),
    ("lifetime value,ltv,clv,per customer", &[RevenuePerCustomer, OrdersPerCustomer, CohortValue]),
    ("retention,retained,retention rate", &[Retention, CohortRetention]),
];

/// Each phrase with the metrics that it can mean. A few synonyms are too common to mean one in an answer.
static METRIC_PHRASES: LazyLock<HashMap<String, Vec<Metric>>> = LazyLock::new(|| {
    let own = Metric::ALL
        .iter()
        .flat_map(|&metric| metric.synonyms().into_iter().map(move |phrase| (phrase, vec![metric])));
    let loose = LOOSE_PHRASES
        .iter()
        .flat_map(|(list, metrics)| list.split(',').map(|phrase| (phrase.into(), metrics.to_vec())));
    own.chain(loose).filter(|(phrase, _)| !is_in(phrase, "money value worth times lines")).collect()
});

const REST_PHRASES: &str = "rest of the world,rest of world,other countries,\
    other markets,remaining countries,every other country,everywhere else,elsewhere,abroad,overseas,international,\
    internationally";

pub(super) fn needs_costs(metric: Metric) -> bool {
    metric.needs().contains(&Field::Cost)
}

/// Words for a metric, or for the rest of the world.
pub(super) fn phrase(rest: &[Token], has_costs: bool) -> Option<(usize, Kind)> {
    const LONGEST: usize = 7;
    let words = rest.iter().take(LONGEST).take_while(|token| matches!(token.kind, Kind::Word));
    let words: Vec<&str> = words.map(|token| token.word.as_str()).collect();
    (1..=words.len()).rev().find_map(|length| {
        let phrase = words[..length].join(" ").replace(" - ", " ").replace('_', " ");
        if REST_PHRASES.split(',').any(|listed| listed == phrase) {
            return Some((length, Kind::Label(Label::Rest)));
        }
        let metrics = METRIC_PHRASES.get(&phrase).filter(|metrics| has_costs || !needs_costs(metrics[0]))?;
        Some((length, Kind::Metric(metrics.clone())))
    })
}

/// Whether a text has enough English words, not counting those that other languages spell alike.
pub fn is_english(tokens: &[Token]) -> bool {
    let is_word = |token: &&Token| token.word.starts_with(char::is_alphabetic);
    let words = tokens
        .iter()
        .filter(is_word)
        .filter(|token| !is_in(&token.word, "a an also in is no of on per so was we"));
    let is_known = |token: &&Token| {
        is_ordinary(&token.word) || token.word.ends_with("ed") || !token.metrics().is_empty()
    };
    let (known, others): (Vec<_>, Vec<_>) = words.partition(is_known);
    let is_latin = others.iter().all(|token| token.word.starts_with(|c: char| c < '\u{250}'));
    (others.len() < 4 && is_latin) || known.len() * 3 >= others.len()
}
