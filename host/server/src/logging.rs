//! The log: a line of JSON for each event, on standard error.

use std::num::NonZeroU32;
use std::sync::LazyLock;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;

/// Sends the service's events to standard error, unless the program has a `tracing` subscriber already.
pub fn log_to_standard_error() {
    let lines = tracing_subscriber::fmt().json().flatten_event(true).with_target(false);
    // Libraries' events may hold URLs and headers.
    let only_ours = Targets::new().with_target(env!("CARGO_CRATE_NAME"), Level::INFO);
    let _ = lines.with_writer(std::io::stderr).log_internal_errors(false).finish().with(only_ours).try_init();
}

/// Logs the failures met on the way to a decision.
pub(crate) fn failures_of(decided: &safety_stack_host::Decided) {
    decided.failures.iter().for_each(|cause| failure("a part of the stack failed", cause));
}

/// Logs why the storage failed, which can name a path or the database's host, and gives what a client is told instead.
pub(crate) fn concealed(cause: String) -> String {
    failure("the storage failed", &cause);
    "the storage failed (the operator's log says why)".into()
}

/// Logs something that can go wrong with every request. After a burst, it writes one line a second.
pub(crate) fn failure(what: &'static str, cause: &str) {
    static LINES: LazyLock<DefaultDirectRateLimiter> = LazyLock::new(|| {
        RateLimiter::direct(Quota::per_second(NonZeroU32::MIN).allow_burst(NonZeroU32::MIN.saturating_add(49)))
    });
    static SKIPPED: AtomicU64 = AtomicU64::new(0);
    if LINES.check().is_ok() {
        let skipped = Some(SKIPPED.swap(0, Relaxed)).filter(|lines| *lines > 0);
        tracing::warn!(cause, skipped, "{what}");
    } else {
        SKIPPED.fetch_add(1, Relaxed);
    }
}
