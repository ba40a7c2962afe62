//! Counts and times, as people read them.

use std::time::{Duration, UNIX_EPOCH};

const YEAR_10000: f64 = 253_402_300_800.0;

pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub fn shown_time(seconds: f64) -> Option<String> {
    let time = (0.0..YEAR_10000).contains(&seconds).then(|| UNIX_EPOCH + Duration::from_secs(seconds as u64))?;
    Some(humantime::format_rfc3339_seconds(time).to_string())
}
