//! The time that records carry.

use std::ops::RangeInclusive;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

/// The Unix times that [`rfc3339`] can write: up to the end of the year 9999.
pub const DATED_SECONDS: RangeInclusive<f64> = 0.0..=253_402_300_799.0;

/// Seconds since the Unix epoch.
pub fn now() -> f64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs_f64()
}

/// A Unix time as a date, to the second. One outside [`DATED_SECONDS`] is written as the nearest within.
pub fn rfc3339(seconds: f64) -> String {
    let seconds = seconds.clamp(*DATED_SECONDS.start(), *DATED_SECONDS.end());
    humantime::format_rfc3339_seconds(UNIX_EPOCH + Duration::from_secs(seconds as u64)).to_string()
}
