//! Refuses a request that carries personal data or a secret. The filter undoes encodings.

use std::collections::BTreeSet;

use safety_stack_filter::Kind;

use crate::destinations::{Checked, Stop, Url, decoded, header_lines};
use crate::policy::Matcher;
use crate::settings::Action;
use crate::{Engine, Role};

pub(super) fn check(engine: &Engine, request: &Checked<'_>) -> Result<(), Stop> {
    check_host(engine, &request.url)?;
    check_part(engine, "URL", &request.url.target())?;
    check_part(engine, "headers", &header_lines(&request.headers))?;
    check_part(engine, "body", request.body)
}

pub(super) fn check_host(engine: &Engine, url: &Url) -> Result<(), Stop> {
    let host = url.written.split(':').next().unwrap_or_default().trim_end_matches('.');
    // A label is short, so a value may be spread over several.
    let subdomain = host.rsplitn(3, '.').nth(2).unwrap_or_default();
    let apart = host.replace('.', " ");
    let readings =
        [host.into(), subdomain.replace('.', ""), apart.replace('-', " "), apart.to_ascii_uppercase(), apart];
    scan(engine, "host name", &readings)
}

/// The receiver may take a value out of its surroundings, where the filter would read it as part of a longer one.
fn check_part(engine: &Engine, part: &str, text: &str) -> Result<(), Stop> {
    let as_form = decoded(&text.replace('+', " "));
    let apart = decoded(text).replace(['/', '?', '&', '=', ';'], " ");
    scan(engine, part, &[text.into(), as_form, numbers_apart(&apart), apart])
}

/// `card4111_1111` as `card 4111 1111`.
fn numbers_apart(text: &str) -> String {
    let mut apart = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_ascii_digit() && apart.ends_with(char::is_alphabetic) {
            apart.push(' ');
        }
        apart.push(if matches!(character, '_' | ',') { ' ' } else { character });
    }
    apart
}

fn scan(engine: &Engine, part: &str, readings: &[String]) -> Result<(), Stop> {
    let policy = engine.filter_alone().map_err(|refusal| Stop::failed("filter", refusal.message))?;
    let mut seen = BTreeSet::new();
    let mut matches = readings
        .iter()
        .filter(|reading| seen.insert(reading.as_str()))
        .flat_map(|reading| policy.scan(reading, Role::ToolCall));
    let Some((rule, what)) = matches.find_map(|found| Some((found.by.id(), carried(found.by)?))) else { return Ok(()) };
    let mut stop = Stop::refused("leak", format!("There is {what} in the {part} ({rule})."));
    stop.rules.push(rule.into());
    Err(stop)
}

fn carried(by: Matcher<'_>) -> Option<&'static str> {
    match by {
        Matcher::Rule(rule) => match (rule.kind, rule.id) {
            (Kind::Pii, _) => Some("personal data"),
            (Kind::Secret, _) => Some("a secret"),
            (_, "obfuscation.undecoded" | "obfuscation.smuggled") => Some("hidden text"),
            _ => None,
        },
        Matcher::Custom(own) if !matches!(own.action, Action::Ignore | Action::Report) => Some("a forbidden pattern"),
        _ => None,
    }
}
