//! The egress-checked fetch. Every judgement is made here; a host only resolves a name and connects.

mod address;
mod attempt;
mod content;
mod destinations;
mod leaks;
mod outbound;
mod pins;
mod record;
mod resolvers;
mod spelling;
mod suffixes;
#[cfg(test)]
mod tests;
mod types;
mod url;

pub(crate) use destinations::Destinations;
pub use suffixes::PUBLIC_SUFFIXES;
pub use types::{FetchCall, FetchOutcome, FetchRequest, FetchResponse, Fetched, Inbound, Outbound};

use crate::{Capabilities, Decided, Engine, Job, Mode, Rejected};
use attempt::Attempt;

/// Who asks for a fetch, and when.
#[derive(Clone, Copy)]
pub(crate) struct Origin<'a> {
    /// Becomes the id of the fetch's last audit record, so no two fetches may share it.
    pub id: &'a str,
    /// Seconds since the Unix epoch.
    pub time: f64,
    pub plugin: Option<&'a str>,
}

/// Judges a request, records it, sends it, filters the response and records the outcome.
///
/// `response` is set only if there is content to hand on; otherwise `rationale` says why, quoting nothing.
/// An error means that a record could not be written.
pub(crate) async fn fetch(
    engine: &Engine,
    capabilities: &impl Capabilities,
    origin: Origin<'_>,
    request: &FetchRequest,
) -> Result<Fetched, Rejected> {
    Attempt::new(engine, origin, request).run(capabilities).await
}

/// A fetch as a job of its own. In [`Mode::Scan`] it is a dry run, which calls nothing.
pub(crate) async fn evaluate<C: Capabilities>(
    engine: &Engine,
    capabilities: &C,
    job: &Job,
    request: &FetchRequest,
) -> Result<Decided, Rejected> {
    let origin = Origin { id: &job.id, time: job.time, plugin: None };
    let fetched = match job.mode {
        Mode::Check => fetch(engine, capabilities, origin, request).await?,
        Mode::Scan => Attempt::new(engine, origin, request).dry_run::<C>(),
    };
    let json = serde_json::to_vec(&fetched).map_err(|error| Rejected(error.to_string()))?;
    Ok(Decided { verdict: fetched.decision, json, failures: Vec::new() })
}

/// Why a fetch goes no further. The reason reaches the audit log, so it quotes nothing.
#[derive(Debug)]
struct Stop {
    outcome: FetchOutcome,
    rules: Vec<String>,
    reason: String,
}

impl Stop {
    fn refused(rule: &str, reason: impl Into<String>) -> Self {
        Self { outcome: FetchOutcome::Refused, rules: vec![format!("egress.{rule}")], reason: reason.into() }
    }

    fn failed(rule: &str, reason: String) -> Self {
        Self { outcome: FetchOutcome::Failed, ..Self::refused(rule, reason) }
    }

    fn without_state(cause: String) -> Self {
        Self::failed("state", format!("Earlier fetches could not be recalled: {cause}."))
    }
}
