//! Keeps web pages from driving a keyless server through the operator's browser.

use std::net::IpAddr;

use axum::http::header::{CONTENT_TYPE, HOST, ORIGIN, USER_AGENT};
use axum::http::request::Parts;
use axum::http::uri::Authority;
use axum::http::{HeaderValue, Method, StatusCode};

use crate::ApiError;

/// Lets through programs, and pages that this server itself served.
pub(crate) fn refuse_other_sites(Parts { headers, method, .. }: &Parts) -> Result<(), ApiError> {
    let refuse = |message| Err(ApiError::new(StatusCode::FORBIDDEN, "cross_site_request", message));
    let host = headers.get(HOST).map(HeaderValue::as_bytes);
    // A site can point its own name at loopback, and its pages then count as same-origin.
    if host.is_some_and(|host| !is_loopback(host)) {
        return refuse("without API keys, the server answers only to `localhost` and loopback addresses");
    }
    let is_own = |origin: &HeaderValue| {
        let origin = origin.as_bytes();
        let authority = origin.strip_prefix(b"http://").or_else(|| origin.strip_prefix(b"https://"));
        authority.zip(host).is_some_and(|(authority, host)| authority.eq_ignore_ascii_case(host))
    };
    let origin = headers.get(ORIGIN);
    let site = headers.get("sec-fetch-site");
    if origin.is_some_and(|origin| !is_own(origin)) || site.is_some_and(|site| site != "same-origin" && site != "none")
    {
        return refuse("without API keys, the server does not answer other sites' pages");
    }

    // Old browsers send neither header with a form. But no page can set a key's header without asking first.
    let has_key =
        || ["authorization", "x-api-key", crate::keys::KEY_HEADER].iter().any(|key| headers.contains_key(*key));
    if method != Method::POST || origin.is_some() || has_key() {
        return Ok(());
    }
    let starts = |name, start: &str| {
        let head = headers.get(name).and_then(|value: &HeaderValue| value.as_bytes().get(..start.len()));
        head.is_some_and(|head| head.eq_ignore_ascii_case(start.as_bytes()))
    };
    // A form's default encoding cannot spell JSON, and is also what `curl -d` declares.
    let may_be_a_form = starts(CONTENT_TYPE, "text/plain")
        || starts(CONTENT_TYPE, "multipart/form-data")
        || starts(USER_AGENT, "Mozilla/") && !starts(CONTENT_TYPE, "application/json");
    if may_be_a_form {
        let message = "send `Content-Type: application/json`, which another site's form cannot";
        return Err(ApiError::new(StatusCode::UNSUPPORTED_MEDIA_TYPE, "unsupported_media_type", message));
    }
    Ok(())
}

fn is_loopback(host: &[u8]) -> bool {
    Authority::try_from(host).is_ok_and(|authority| {
        let name = authority.host().trim_matches(['[', ']']);
        name.eq_ignore_ascii_case("localhost") || name.parse().is_ok_and(|ip: IpAddr| ip.to_canonical().is_loopback())
    })
}
