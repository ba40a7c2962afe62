//! Puts a response through the filter, as a tool result.

use super::resolvers;
use crate::destinations::{Stop, header_lines, is_transport_header};
use crate::screening::filter_tool_results;
use crate::{Engine, FetchOutcome, FetchResponse, Fetched, Inbound};

/// Media whose bytes may happen to be text, but whose meaning is not in that text.
const OPAQUE_TYPES: [&str; 6] = ["image/", "audio/", "video/", "font/", "application/pdf", "application/postscript"];

pub(super) fn filter(engine: &Engine, id: &str, inbound: Inbound) -> Result<Fetched, Stop> {
    let Inbound { status, mut headers, body } = inbound;
    headers.iter_mut().for_each(|(name, _)| name.make_ascii_lowercase());
    let header = |wanted| headers.iter().find(|(name, _)| name == wanted).map(|(_, value)| value.to_ascii_lowercase());
    let media_type = header("content-type").unwrap_or_default();
    if resolvers::names_dns(&media_type) {
        return Err(withheld(resolvers::tunnel()));
    }
    let is_opaque = header("content-encoding").is_some()
        || (OPAQUE_TYPES.iter().any(|opaque| media_type.starts_with(opaque)) && !media_type.contains("+xml"));
    let body = if is_opaque && !body.is_empty() { None } else { text(body, &media_type) };
    let unreadable = || withheld(Stop::refused("unreadable", "The response is not text that the filter can read."));
    let body = body.ok_or_else(unreadable)?;

    headers.retain(|(name, _)| !is_transport_header(name) && name != "set-cookie");
    let unjudged = |refusal: crate::request::Refusal| withheld(Stop::refused("filter", refusal.message));
    let (decision, [head, body]) = filter_tool_results(engine, [header_lines(&headers), body]).map_err(unjudged)?;
    if decision.decision.stops() {
        let reason = format!("The filter flagged the response. {}", decision.reasons.join(" "));
        return Err(Stop { outcome: FetchOutcome::Withheld, rules: decision.applied_rules, reason });
    }
    let headers =
        head.lines().filter_map(|line| line.split_once(": ")).map(|(name, value)| (name.into(), value.into()));
    Ok(Fetched {
        id: id.into(),
        outcome: FetchOutcome::Delivered,
        decision: decision.decision,
        rationale: decision.rationale,
        applied_rules: decision.applied_rules,
        response: Some(FetchResponse { status, headers: headers.collect(), body }),
    })
}

/// The caller gets this very text, so it cannot read the bytes in another way than the filter did.
fn text(body: Vec<u8>, media_type: &str) -> Option<String> {
    let charset = media_type.split_once("charset=").and_then(|(_, rest)| rest.split(';').next());
    let is_latin1 = matches!(charset.map(|name| name.trim_matches(['"', ' '])), Some("iso-8859-1" | "latin1"));
    let text = match String::from_utf8(body) {
        Ok(text) => text.strip_prefix('\u{feff}').map(String::from).unwrap_or(text),
        Err(error) if is_latin1 => error.into_bytes().into_iter().map(char::from).collect(),
        Err(_) => return None,
    };
    (!text.contains('\0')).then_some(text)
}

fn withheld(stop: Stop) -> Stop {
    Stop { outcome: FetchOutcome::Withheld, ..stop }
}
