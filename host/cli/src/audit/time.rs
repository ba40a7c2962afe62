//! Times as people write them. Records hold Unix seconds.

use std::time::{SystemTime, UNIX_EPOCH};

use safety_stack_host::now;

pub fn parse_time(text: &str) -> Result<f64, &'static str> {
    let text = text.trim();
    let seconds = |time: SystemTime| time.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs_f64();
    let unix = text.parse().ok().filter(|seconds: &f64| seconds.is_finite());
    let age = || Some(now() - humantime::parse_duration(text).ok()?.as_secs_f64());
    let date = || {
        let text = text.to_uppercase();
        let (local, offset) = split_offset(&text).unwrap_or((text.trim_end_matches('Z'), 0.0));
        let parse = |rest: &str| humantime::parse_rfc3339_weak(&format!("{local}{rest}")).ok();
        Some(seconds(["", ":00", "T00:00:00"].into_iter().find_map(parse)?) - offset)
    };
    unix.or_else(age).or_else(date).ok_or("write 2027-01-31, 2027-01-31T09:30:00Z, Unix seconds, or an age such as 2h")
}

/// For a command that deletes, where `6m` must not be taken for six months.
pub fn parse_unambiguous_time(text: &str) -> Result<f64, &'static str> {
    let mut units = text.split(|character: char| !character.is_alphabetic());
    if units.any(|unit| unit == "m") { Err("write `min` or `months` in place of `m`") } else { parse_time(text) }
}

/// Takes an ending such as `+02:00` off a time, and gives it in seconds.
fn split_offset(text: &str) -> Option<(&str, f64)> {
    let (local, offset) = text.split_at_checked(text.len().checked_sub("+02:00".len())?)?;
    let (hours, minutes) = offset.strip_prefix(['+', '-'])?.split_once(':')?;
    let seconds = f64::from(hours.parse::<u8>().ok()?) * 3600.0 + f64::from(minutes.parse::<u8>().ok()?) * 60.0;
    Some((local, if offset.starts_with('-') { -seconds } else { seconds }))
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 2000, ..ProptestConfig::default() })]

        #[test]
        fn a_time_is_finite_or_refused(
            text in "([0-9]{1,21}|[0-9]{4}-[01][0-9]-[0-3][0-9]|[T +-][0-9]{2}:[0-9]{2}|[-.:Zée ]|ns|[smhdy]|months|inf){1,6}"
        ) {
            prop_assert!(super::parse_time(&text).ok().is_none_or(f64::is_finite));
        }
    }
}
