//! Chooses the one address to connect to, and remembers it.

use std::net::IpAddr;

use super::address::is_public;
use super::resolvers;
use crate::capabilities::Calls;
use crate::destinations::Stop;
use crate::digest::ContentKey;
use crate::{Capabilities, StateCall};

const PIN_SECONDS: u32 = 3600;

/// Takes the place of the pin of a name that has turned from public addresses to others.
const REBOUND: &str = "rebound";

/// Keeps to the pinned address while the name still has it. A move to other public addresses is ordinary.
pub(super) async fn choose(
    key: &ContentKey,
    capabilities: &impl Capabilities,
    host: &str,
    answers: &[String],
) -> Result<IpAddr, Stop> {
    let addresses: Result<Vec<IpAddr>, _> = answers.iter().map(|answer| answer.parse()).collect();
    let addresses = addresses.map_err(|_| unresolved("an answer is not an address".into()))?;
    let key = format!("pin:{}", key.digest("pin", &[host.as_bytes()]));
    let stored = capabilities.state(StateCall::Get(key.clone())).await.map_err(Stop::without_state)?;
    let pinned = stored.last().map(|pin| String::from_utf8_lossy(pin));
    let pin = async |value: String| {
        let push = StateCall::Push { key, value: value.into(), keep: 1, lifetime_seconds: PIN_SECONDS };
        capabilities.state(push).await.map_err(Stop::without_state)
    };
    let rebinding =
        || Stop::refused("rebinding", "Within the hour, the host has turned to an address that is not public.");

    match (pinned.as_deref(), addresses.iter().copied().all(is_public)) {
        (Some(REBOUND), _) => return Err(rebinding()),
        (Some(_), false) => return pin(REBOUND.into()).await.and(Err(rebinding())),
        (None, false) => return Err(Stop::refused("private_address", "The host has an address that is not public.")),
        (_, true) => {}
    }
    if addresses.iter().copied().any(resolvers::is_provider) {
        return Err(resolvers::tunnel());
    }
    let pinned = pinned.and_then(|pinned| pinned.parse().ok());
    // There is no second try, and more networks route IPv4 than IPv6.
    let chosen = addresses.into_iter().min_by_key(|address| (Some(*address) != pinned, address.is_ipv6()));
    let chosen = chosen.ok_or_else(|| unresolved("it has no address".into()))?;
    pin(chosen.to_string()).await.map(|_| chosen)
}

pub(super) fn unresolved(cause: String) -> Stop {
    Stop::failed("lookup", format!("The host could not be resolved: {cause}."))
}
