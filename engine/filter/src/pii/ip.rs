//! IP addresses that could identify someone: not loopback, multicast or netmasks.

use super::{Found, after, before, context, run_after, run_before};
use crate::format::Format;
use std::net::{Ipv4Addr, Ipv6Addr};
use std::ops::Range;

const MAX_V4_BYTES: usize = 16;
const MAX_V6_BYTES: usize = 46;
const NETWORK_CUES: &[&str] = &["ip", "ipv", "addr", "address", "host", "server", "dns", "ping", "gateway", "proxy"];
const NUMBERING_CUES: &[&str] = &["v", "ver", "build", "release", "firmware", "section", "oid"];

/// The address that starts with the run of `digits` digits at `at`.
pub(super) fn v4(text: &[u8], at: usize, digits: usize) -> Option<Found> {
    let before = before(text, at);
    if digits > 3
        || text.get(at + digits) != Some(&b'.')
        || matches!(before, [.., b'a'..=b'z' | b'0'..=b'9' | b'_'] | [.., b'a'..=b'z' | b'0'..=b'9', b'.'])
    {
        return None;
    }
    let written =
        after(text, at).get(..run_after(text, at, MAX_V4_BYTES, |byte| matches!(byte, b'0'..=b'9' | b'.')))?;
    let written = written.get(..written.iter().rposition(u8::is_ascii_digit)? + 1)?;
    if written.iter().filter(|&&byte| byte == b'.').count() != 3 {
        return None;
    }
    let octets = str::from_utf8(written).ok()?.parse::<Ipv4Addr>().ok()?.octets();
    let after = after(text, at + written.len());
    if matches!(octets, [0 | 127 | 224.., ..] | [_, 0, 0, 0])
        || matches!(after, [b'a'..=b'z' | b'0'..=b'9' | b'_', ..] | [b'.', b'0'..=b'9', ..] | [b'-', b'a'..=b'z', ..])
        || matches!(before, [.., b'a'..=b'z', b'-'] | [.., b'=' | b'>' | b'<' | b'~', b'='])
    {
        return None;
    }
    // Versions, section numbers and object identifiers are made of small numbers, or follow `name/`.
    let is_doubtful = matches!(octets, [..=2, ..] | [..=9 | 11..=31, ..=31, ..=31, ..=31])
        || matches!(before, [.., b'a'..=b'z', b'/']);
    let is_address = !is_doubtful
        || before.ends_with(b"://")
        || matches!(after, [b':', b'0'..=b'9', ..])
        || context::Context::new(before).has(NETWORK_CUES);
    if !is_address {
        return None;
    }
    let nearest = context::words(before).next().unwrap_or_default();
    let is_numbering = nearest.ends_with(b"version") || NUMBERING_CUES.iter().any(|cue| cue.as_bytes() == nearest);
    (!is_numbering).then_some((Format::Ip, at..at + written.len()))
}

/// Where the address starts, if the colon at `at` could end its first group.
fn v6_start(text: &[u8], at: usize) -> Option<usize> {
    let len = run_before(text, at, 5, |byte| byte.is_ascii_hexdigit());
    if !matches!(len, 3 | 4) || text.get(at) != Some(&b':') {
        return None;
    }
    let continues = match before(text, at - len) {
        [.., b'a'..=b'z' | b'_' | b'.'] => true,
        // A label such as `ip:` may come first, but not a further group.
        [label @ .., b':'] => {
            !label.iter().rev().take(4).take_while(|byte| byte.is_ascii_alphanumeric()).any(|&byte| byte > b'f')
        }
        _ => false,
    };
    (!continues).then_some(at - len)
}

fn v6_end(text: &[u8], at: usize) -> usize {
    at + run_after(text, at, MAX_V6_BYTES, |byte| byte.is_ascii_hexdigit() || matches!(byte, b':' | b'.'))
}

pub(super) fn v6_horizon(text: &[u8], at: usize) -> usize {
    v6_start(text, at).map_or(at, |_| v6_end(text, at) + 1)
}

/// The address whose first colon is at `at`.
pub(super) fn v6(text: &[u8], at: usize) -> Option<Range<usize>> {
    let (start, end) = (v6_start(text, at)?, v6_end(text, at));
    let written = str::from_utf8(text.get(start..end)?).ok()?.trim_end_matches('.');
    let written = if written.ends_with("::") { written } else { written.trim_end_matches(':') };
    let address = written.parse::<Ipv6Addr>().ok()?;
    // `face::add` is a path in code, and `[1000::2]` a slice.
    let min_groups = if address.is_unicast_link_local() || address.is_unique_local() { 2 } else { 3 };
    let is_address = !matches!(text.get(start + written.len()), Some(b'a'..=b'z' | b'_'))
        && !address.is_multicast()
        && written.bytes().any(|byte| byte.is_ascii_digit())
        && written.split(':').filter(|group| !group.is_empty()).count() >= min_groups;
    is_address.then_some(start..start + written.len())
}
