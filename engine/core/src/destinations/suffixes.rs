//! Keeps wildcards off names under which strangers can register.

use super::Stop;

/// The [Public Suffix List](https://publicsuffix.org), under the Mozilla Public License 2.0.
///
/// The engine does not refer to it, so it stays out of the WebAssembly build. A host passes it in
/// [`Setup::public_suffixes`](crate::Setup::public_suffixes); without it, every wildcard is refused.
pub const PUBLIC_SUFFIXES: &str = include_str!("public_suffix_list.dat");

/// A list without these is not the whole list.
const LANDMARKS: [&str; 2] = ["co.uk", "github.io"];

/// Refuses `*.domain` if `domain` is a public suffix or has one below it.
pub(super) fn check(domain: &str, list: &str) -> Result<(), Stop> {
    let is_suffix = |line: &&str| !line.is_empty() && !line.starts_with(['/', '!']);
    let mut suffixes = list.lines().map(str::trim).filter(is_suffix);
    if !LANDMARKS.iter().all(|landmark| suffixes.clone().any(|suffix| suffix == *landmark)) {
        return Err(Stop::refused("settings", "This host has no Public Suffix List, so it takes no wildcards."));
    }
    if !domain.contains('.') || suffixes.any(|suffix| ends_in(suffix, domain)) {
        let reason = "The wildcard covers a public suffix, under which anyone can get a name. List the hosts.";
        return Err(Stop::refused("settings", reason));
    }
    Ok(())
}

fn ends_in(suffix: &str, domain: &str) -> bool {
    let mut listed = suffix.rsplit('.');
    // The list spells international labels in Unicode. Any Punycode label is taken for any of them.
    let fits = |listed: &str, label: &str| {
        listed == label || listed == "*" || (!listed.is_ascii() && label.starts_with("xn--"))
    };
    domain.rsplit('.').all(|label| listed.next().is_some_and(|listed| fits(listed, label)))
}
