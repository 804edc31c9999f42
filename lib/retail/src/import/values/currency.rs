//! Currencies by code, sign or name.

const ISO_CODES: &str = "AED AFN ALL AMD ANG AOA ARS AUD AWG AZN BAM BBD BDT BGN BHD BIF BMD BND BOB BRL BSD BTN \
    BWP BYN BZD CAD CDF CHF CLP CNY COP CRC CUP CVE CZK DJF DKK DOP DZD EGP ERN ETB EUR FJD FKP GBP GEL GHS GIP \
    GMD GNF GTQ GYD HKD HNL HRK HTG HUF IDR ILS INR IQD IRR ISK JMD JOD JPY KES KGS KHR KMF KPW KRW KWD KYD KZT \
    LAK LBP LKR LRD LSL LYD MAD MDL MGA MKD MMK MNT MOP MRU MUR MVR MWK MXN MYR MZN NAD NGN NIO NOK NPR NZD OMR \
    PAB PEN PGK PHP PKR PLN PYG QAR RON RSD RUB RWF SAR SBD SCR SDG SEK SGD SHP SLE SOS SRD SSP STN SYP SZL THB \
    TJS TMT TND TOP TRY TTD TWD TZS UAH UGX USD UYU UZS VES VND VUV WST XAF XCD XCG XOF XPF YER ZAR ZMW ZWG";

/// Longer signs come before the shorter ones inside them. A sign that several currencies share stands for itself.
#[rustfmt::skip]
const SIGNS: &[(&str, &str)] = &[
    ("US$", "USD"), ("CA$", "CAD"), ("AU$", "AUD"), ("NZ$", "NZD"), ("HK$", "HKD"), ("MX$", "MXN"), ("NT$", "TWD"),
    ("C$", "CAD"), ("A$", "AUD"), ("S$", "SGD"), ("R$", "BRL"), ("$", "$"), ("£", "GBP"), ("€", "EUR"),
    ("¥", "¥"), ("￥", "¥"), ("円", "JPY"), ("元", "CNY"), ("₹", "INR"), ("₩", "KRW"), ("₽", "RUB"), ("₺", "TRY"),
    ("₪", "ILS"), ("₴", "UAH"), ("₦", "NGN"), ("₱", "PHP"), ("₫", "VND"), ("฿", "THB"), ("zł", "PLN"),
    ("Kč", "CZK"), ("Ft", "HUF"), ("lei", "RON"), ("kr", "kr"), ("Rs", "Rs"), ("Rp", "IDR"), ("RM", "MYR"),
    ("Fr", "CHF"), ("euros", "EUR"), ("euro", "EUR"), ("RMB", "CNY"),
];

/// The currency that a whole text names.
pub(in crate::import) fn named(text: &str) -> Option<&'static str> {
    let text = text.trim().trim_end_matches('.');
    let sign = SIGNS.iter().find(|(sign, _)| sign.eq_ignore_ascii_case(text)).map(|&(_, currency)| currency);
    sign.or_else(|| {
        (text.len() == 3).then(|| ISO_CODES.split(' ').find(|code| code.eq_ignore_ascii_case(text)))?
    })
}

/// Whether a word of a heading is a currency. Many codes are also words, so few count in lower case.
pub(in crate::import) fn heading_word(word: &str) -> Option<&'static str> {
    /// Words, and countries' codes.
    const LOOKALIKES: &[&str] = &["ALL", "CUP", "TOP", "FR", "KR"];
    const COMMON: &[&str] =
        &["USD", "EUR", "GBP", "CHF", "CAD", "AUD", "NZD", "JPY", "INR", "SEK", "NOK", "DKK"];
    let is_plain =
        !word.is_ascii() || word.contains('$') || word.bytes().all(|byte| byte.is_ascii_uppercase());
    named(word).filter(|currency| (is_plain || COMMON.contains(currency)) && !LOOKALIKES.contains(&word))
}

/// The currency in a heading such as "Price (EUR)", "total_usd" or "Price £".
pub(in crate::import) fn in_heading(heading: &str) -> Option<&'static str> {
    let mut words = heading.split(|c: char| c.is_whitespace() || "()[]_-/,.:".contains(c));
    words.find_map(heading_word).or_else(|| sign_within(heading))
}

/// The currency in a spreadsheet's number format, such as `[$€-407]#,##0.00` or `0.00 "EUR"`.
pub(in crate::import) fn in_number_format(code: &str) -> Option<&'static str> {
    match code.split_once("[$") {
        Some((_, rest)) => named(rest.split(['-', ']']).next()?),
        None => code.split('"').skip(1).step_by(2).find_map(named).or_else(|| sign_within(code)),
    }
}

fn sign_within(text: &str) -> Option<&'static str> {
    let mut symbols = SIGNS.iter().filter(|(sign, _)| !sign.chars().all(char::is_alphabetic));
    symbols.find(|(sign, _)| text.contains(sign)).map(|&(_, currency)| currency)
}

/// Whether `found` may be `currency`: the same, or a shared sign that it uses.
pub(in crate::import) fn may_be(found: &str, currency: &str) -> bool {
    let users = match found {
        "$" => "USD CAD AUD NZD HKD SGD TWD MXN ARS CLP COP UYU BRL JMD TTD BBD BSD BMD BZD FJD KYD NAD XCD",
        "¥" => "JPY CNY",
        "kr" => "SEK NOK DKK ISK",
        "Rs" => "INR PKR LKR NPR MUR",
        _ => "",
    };
    found == currency || users.split(' ').any(|user| user == currency)
}
