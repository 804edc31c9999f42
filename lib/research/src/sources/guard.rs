//! Which addresses a page may be fetched from.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use crate::ResearchError;

/// Ranges that are not the public internet, from IANA's registry of special-purpose addresses.
const CLOSED_V4: &[([u8; 4], u32, &str)] = &[
    ([0, 0, 0, 0], 8, "reserved"),
    ([10, 0, 0, 0], 8, "private"),
    ([100, 64, 0, 0], 10, "private"),
    ([127, 0, 0, 0], 8, "loopback"),
    ([169, 254, 0, 0], 16, "link-local"),
    ([172, 16, 0, 0], 12, "private"),
    ([192, 0, 0, 0], 24, "reserved"),
    ([192, 0, 2, 0], 24, "reserved"),
    ([192, 88, 99, 0], 24, "reserved"),
    ([192, 168, 0, 0], 16, "private"),
    ([198, 18, 0, 0], 15, "reserved"),
    ([198, 51, 100, 0], 24, "reserved"),
    ([203, 0, 113, 0], 24, "reserved"),
    ([224, 0, 0, 0], 3, "reserved"),
];

/// Refuses loopback, private, link-local and reserved addresses, but for those that it is told to allow.
#[derive(Debug, Clone, Default)]
pub struct FetchGuard {
    names: Vec<String>,
    networks: Vec<(IpAddr, u32)>,
}

/// An address that the guard refuses.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{host} is a {kind} address, which is refused unless --allow-fetch names it")]
pub struct Refusal {
    host: String,
    kind: &'static str,
}

impl FetchGuard {
    /// Also allows each of these: a host name, an IP address, or a range such as `10.1.0.0/16`.
    pub fn allowing(entries: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self, ResearchError> {
        let mut guard = Self::default();
        for entry in entries {
            let entry = entry.as_ref().trim();
            if let Some(network) = network(entry) {
                guard.networks.push(network);
            } else if let Ok(url::Host::Domain(name)) = url::Host::parse(entry) {
                guard.names.push(name);
            } else if !entry.is_empty() {
                return Err(ResearchError::Setting(format!(
                    "Cannot allow {entry:?}. Give a host name, an IP address or a range such as 10.1.0.0/16, \
                     with no scheme or port."
                )));
            }
        }
        Ok(guard)
    }

    /// Judges one `address` that `host` resolved to. It makes no connection.
    pub fn check(&self, host: &str, address: IpAddr) -> Result<(), Refusal> {
        let address = address.to_canonical();
        let is_allowed = self.names.iter().any(|name| name.eq_ignore_ascii_case(host))
            || self.networks.iter().any(|&(network, prefix)| contains(network, prefix, address));
        match closed_kind(address) {
            Some(kind) if !is_allowed => Err(Refusal { host: host.to_owned(), kind }),
            _ => Ok(()),
        }
    }
}

fn network(entry: &str) -> Option<(IpAddr, u32)> {
    let (address, prefix) =
        entry.split_once('/').map_or((entry, None), |(address, bits)| (address, Some(bits)));
    let address: IpAddr = address.trim_matches(['[', ']']).parse().ok()?;
    let width = if address.is_ipv4() { 32 } else { 128 };
    let prefix = prefix.map_or(Some(width), |bits| bits.parse().ok())?;
    (prefix <= width).then_some((address, prefix))
}

fn contains(network: IpAddr, prefix: u32, address: IpAddr) -> bool {
    match (network, address) {
        (IpAddr::V4(a), IpAddr::V4(b)) => (a.to_bits() ^ b.to_bits()).leading_zeros() >= prefix,
        (IpAddr::V6(a), IpAddr::V6(b)) => (a.to_bits() ^ b.to_bits()).leading_zeros() >= prefix,
        _ => false,
    }
}

fn closed_kind(address: IpAddr) -> Option<&'static str> {
    match address {
        IpAddr::V4(_) => {
            let range =
                CLOSED_V4.iter().find(|(start, prefix, _)| contains((*start).into(), *prefix, address));
            range.map(|(_, _, kind)| *kind)
        }
        IpAddr::V6(address) => closed_kind_v6(address),
    }
}

fn closed_kind_v6(address: Ipv6Addr) -> Option<&'static str> {
    match address.segments() {
        _ if address.is_loopback() => Some("loopback"),
        _ if address.is_unicast_link_local() => Some("link-local"),
        _ if address.is_unique_local() => Some("private"),
        // NAT64 and 6to4 carry an IPv4 address, which is where the packets end up.
        [0x64, 0xff9b, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => {
            closed_kind(Ipv4Addr::from_bits(u32::from(high) << 16 | u32::from(low)).into())
        }
        [0x2001, 0..=0x1ff | 0xdb8, ..] => Some("reserved"),
        [0x2000..=0x3ffe, ..] => None,
        _ => Some("reserved"),
    }
}
