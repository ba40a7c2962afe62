//! Reads a number with the JSON parser, since the standard library's would add a table of 10 KB to the module.

/// As `str::parse`, but only for what is finite.
pub(crate) fn decimal(text: &str) -> Option<f64> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let is_digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
    let parts = [whole, fraction, exponent.strip_prefix(['+', '-']).unwrap_or(exponent)];
    if whole.len() + fraction.len() == 0 || !parts.into_iter().all(is_digits) {
        return None;
    }
    let whole = Some(whole.trim_start_matches('0')).filter(|whole| !whole.is_empty()).unwrap_or("0");
    let size: f64 = serde_json::from_slice(format!("{whole}.{fraction}0e{exponent}").as_bytes()).ok()?;
    Some(if text.starts_with('-') { -size } else { size })
}

#[cfg(test)]
mod tests {
    proptest::proptest! {
        #![proptest_config(proptest::test_runner::Config { cases: 5000, ..crate::seeded() })]
        #[test]
        fn it_agrees_with_the_standard_library(text in "[-+0-9.eE ]{0,6}|[-+]?[0-9]{0,25}\\.?[0-9]{0,25}(e-?[0-9]{1,3})?") {
            let theirs = text.parse().ok().filter(|number: &f64| number.is_finite());
            assert_eq!(super::decimal(&text).map(f64::to_bits), theirs.map(f64::to_bits));
        }
    }
}
