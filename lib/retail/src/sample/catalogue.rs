//! The sample's products and markets.

use std::sync::LazyLock;

/// When in the year a product sells.
#[derive(Clone, Copy)]
pub(super) enum Season {
    AllYear,
    Summer,
    Christmas,
}

impl Season {
    /// Out of ten, how likely a customer who sees the product buys it in this month.
    pub fn appeal(self, month: u32) -> u32 {
        match (self, month) {
            (Self::AllYear, _) => 7,
            (Self::Summer, 4..=8) | (Self::Christmas, 9..=12) => 10,
            (Self::Summer, _) => 2,
            (Self::Christmas, _) => 1,
        }
    }
}

pub(super) struct Product {
    pub code: String,
    pub name: String,
    pub pence: i64,
    /// Units in the smallest pack.
    pub pack: i64,
    pub season: Season,
    pub category: &'static str,
    /// What one unit costs the shop.
    pub cost_pence: i64,
}

/// A category's name, and about what its goods cost the shop as a percentage of their price.
type Category = (&'static str, i64);
const DECORATIONS: Category = ("Decorations", 38);
const HOMEWARE: Category = ("Homeware", 52);
const KITCHENWARE: Category = ("Kitchenware", 58);
const OUTDOORS: Category = ("Outdoors", 64);
const STATIONERY: Category = ("Stationery", 33);

/// A kind of goods: its name, price in pence, pack size, season and category.
type Kind = (&'static str, i64, i64, Season, Category);
const KINDS: &[Kind] = &[
    ("TOTE BAG", 195, 10, Season::AllYear, OUTDOORS),
    ("CANDLE HOLDER", 275, 6, Season::AllYear, HOMEWARE),
    ("CAKE STAND", 1195, 2, Season::AllYear, KITCHENWARE),
    ("MUG", 165, 6, Season::AllYear, KITCHENWARE),
    ("ALARM CLOCK", 385, 4, Season::AllYear, HOMEWARE),
    ("PAPER BUNTING", 465, 4, Season::Summer, DECORATIONS),
    ("CHRISTMAS BAUBLE", 55, 24, Season::Christmas, DECORATIONS),
    ("NIGHT LIGHT", 215, 6, Season::AllYear, HOMEWARE),
    ("LUNCH BOX", 225, 6, Season::AllYear, KITCHENWARE),
    ("NOTEBOOK", 85, 12, Season::AllYear, STATIONERY),
    ("DOORMAT", 745, 2, Season::AllYear, HOMEWARE),
    ("CHRISTMAS GARLAND", 315, 6, Season::Christmas, DECORATIONS),
    ("PICNIC BASKET", 895, 2, Season::Summer, OUTDOORS),
    ("TEA TOWEL", 295, 6, Season::AllYear, KITCHENWARE),
    ("HOT WATER BOTTLE", 435, 4, Season::Christmas, HOMEWARE),
    ("PHOTO FRAME", 345, 4, Season::AllYear, HOMEWARE),
    ("GREETING CARD", 42, 12, Season::AllYear, STATIONERY),
    ("WATERING CAN", 525, 3, Season::Summer, OUTDOORS),
    ("STORAGE JAR", 255, 6, Season::AllYear, KITCHENWARE),
    ("HANGING MOBILE", 375, 3, Season::AllYear, DECORATIONS),
    ("CUSHION COVER", 395, 4, Season::AllYear, HOMEWARE),
    ("TEAPOT", 695, 2, Season::AllYear, KITCHENWARE),
];
const DESIGNS: &[&str] = &[
    "HARBOUR STRIPE",
    "MEADOW",
    "COPPER FOX",
    "INDIGO WAVE",
    "ORCHARD",
    "PUFFIN",
    "LEMON GROVE",
    "HEDGEROW",
    "STARLING",
    "MARIGOLD",
    "OTTER",
];
const DESIGNS_PER_KIND: usize = 6;

/// Best sellers first.
pub(super) static PRODUCTS: LazyLock<Vec<Product>> = LazyLock::new(|| {
    let product =
        |variant: usize, (kind, &(name, pence, pack, season, (category, percent))): (usize, &Kind)| Product {
            // As in the real data, some codes are all digits and some end in a letter.
            code: match kind % 4 {
                1 => format!("{}{}", 41_000 + 10 * kind, char::from(b'A' + variant as u8)),
                _ => (41_001 + 10 * kind + variant).to_string(),
            },
            name: format!("{} {name}", DESIGNS[(3 * kind + 2 * variant) % DESIGNS.len()]),
            pence: pence + pence / 20 * (variant as i64 % 3),
            pack,
            season,
            category,
            cost_pence: pence * (percent + (kind + 3 * variant) as i64 % 9 - 4) / 100,
        };
    (0..DESIGNS_PER_KIND)
        .flat_map(|variant| KINDS.iter().enumerate().map(move |kind| product(variant, kind)))
        .collect()
});

pub(super) const HOME: &str = "United Kingdom";

/// A country as the real data spells it, its regular customers, and how many packs they take at a time.
pub(super) const MARKETS: &[(&str, u32, i64)] = &[
    (HOME, 470, 1),
    ("Germany", 20, 1),
    ("France", 18, 1),
    ("EIRE", 5, 4),
    ("Netherlands", 6, 4),
    ("Spain", 8, 1),
    ("Belgium", 6, 1),
    ("Switzerland", 5, 2),
    ("Portugal", 5, 1),
    ("Australia", 4, 3),
    ("Sweden", 4, 2),
    ("Norway", 3, 2),
    ("Denmark", 3, 2),
    ("Finland", 3, 1),
    ("Italy", 3, 1),
    ("Austria", 3, 1),
    ("Japan", 3, 2),
    ("Channel Islands", 2, 1),
    ("Cyprus", 2, 1),
    ("USA", 2, 1),
    ("Poland", 2, 1),
];

/// Countries with a single customer, who orders only in this year.
pub(super) const OCCASIONAL: &[(&str, i32)] = &[
    ("Lithuania", 2010),
    ("RSA", 2011),
    ("Greece", 2010),
    ("Canada", 2011),
    ("Iceland", 2011),
    ("Singapore", 2010),
    ("Malta", 2011),
    ("Brazil", 2010),
    ("United Arab Emirates", 2010),
];
