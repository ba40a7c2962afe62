//! The egress-checked fetch. Every judgement is made here; a host only resolves a name and connects.

mod address;
mod attempt;
mod content;
mod leaks;
mod pins;
mod record;
mod resolvers;
mod spelling;
#[cfg(test)]
mod tests;

use crate::{Capabilities, Decided, Engine, FetchRequest, Fetched, Job, Mode, Rejected};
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
