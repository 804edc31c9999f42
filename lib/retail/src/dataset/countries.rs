//! The names that countries go by.

use std::collections::HashMap;
use std::sync::LazyLock;

use isocountry::CountryCode;

/// Everyday names by ISO code, the usual one first. Parts of a country (England, Dubai) are left out on
/// purpose: answering for the whole would give a wrong figure.
const EVERYDAY_NAMES: &[(&str, &[&str])] = &[
    ("AE", &["United Arab Emirates", "UAE", "Emirates"]),
    ("BA", &["Bosnia and Herzegovina", "Bosnia"]),
    ("BN", &["Brunei"]),
    ("BR", &["Brazil", "Brasil"]),
    ("CD", &["DR Congo", "Democratic Republic of the Congo"]),
    ("CH", &["Switzerland", "Schweiz", "Suisse"]),
    ("CI", &["Ivory Coast", "Cote d'Ivoire"]),
    ("CV", &["Cape Verde"]),
    ("CZ", &["Czech Republic", "Czechia"]),
    ("DE", &["Germany", "Deutschland"]),
    ("AT", &["Austria", "Österreich"]),
    ("ES", &["Spain", "España"]),
    ("GB", &["United Kingdom", "UK", "Britain", "Great Britain"]),
    ("IE", &["Ireland", "Eire", "Éire", "Republic of Ireland"]),
    ("IT", &["Italy", "Italia"]),
    ("KP", &["North Korea"]),
    ("KR", &["South Korea", "Korea", "Republic of Korea"]),
    ("LA", &["Laos"]),
    ("MK", &["North Macedonia", "Macedonia"]),
    ("MM", &["Myanmar", "Burma"]),
    ("MO", &["Macao", "Macau"]),
    ("NL", &["Netherlands", "Holland", "Nederland"]),
    ("RU", &["Russia"]),
    ("SY", &["Syria"]),
    ("SZ", &["Eswatini", "Swaziland"]),
    ("TR", &["Turkey", "Türkiye", "Turkiye"]),
    ("US", &["United States", "USA", "America"]),
    ("VA", &["Vatican City"]),
    ("VG", &["British Virgin Islands"]),
    ("VI", &["US Virgin Islands"]),
    ("VN", &["Vietnam"]),
    ("ZA", &["South Africa", "RSA"]),
];

/// Every name of every country, with each country's usual name before its others.
pub(super) static NAMES: LazyLock<Vec<(&str, CountryCode)>> = LazyLock::new(|| {
    let mut names = Vec::new();
    for (code, everyday) in EVERYDAY_NAMES {
        names.extend(everyday.iter().filter_map(|&name| Some((name, CountryCode::for_alpha2(code).ok()?))));
    }
    for &country in CountryCode::iter() {
        // "Iran (Islamic Republic of)" goes by its start, unless the list above has a better name.
        let official = country.name();
        let short = official.split([',', '(']).next().unwrap_or(official).trim();
        if short != official && !EVERYDAY_NAMES.iter().any(|entry| entry.0 == country.alpha2()) {
            names.push((short, country));
        }
        names.push((official, country));
    }
    names
});

static BY_NAME: LazyLock<HashMap<String, CountryCode>> =
    LazyLock::new(|| NAMES.iter().map(|&(name, country)| (plain(name), country)).collect());

/// `The U.K.` as `uk`.
pub(super) fn plain(name: &str) -> String {
    let name = name.trim().to_lowercase().replace('&', "and");
    name.strip_prefix("the ").unwrap_or(&name).chars().filter(|letter| letter.is_alphanumeric()).collect()
}

/// The country with this name or ISO code.
pub(super) fn identify(text: &str) -> Option<CountryCode> {
    let name = plain(text);
    let code = name.to_uppercase();
    BY_NAME
        .get(&name)
        .copied()
        .or_else(|| CountryCode::for_alpha2(&code).or(CountryCode::for_alpha3(&code)).ok())
}

pub(super) fn usual_name(country: CountryCode) -> &'static str {
    NAMES.iter().find(|entry| entry.1 == country).map_or(country.name(), |entry| entry.0)
}

/// Whether the text is a country's name or ISO code.
pub(crate) fn is_country(text: &str) -> bool {
    identify(text).is_some()
}
