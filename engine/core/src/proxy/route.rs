//! Which requests the proxy can read, and where they go.

use super::ClientRequest;
use super::headers::header;
use crate::request::{Api, is_like};
use crate::settings::ProxySettings;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Route {
    /// A prompt that gets an answer.
    Answer,
    /// A prompt whose tokens are counted.
    Count,
    /// A list of models, or one of them.
    Models,
    /// The operator lets it through unread.
    Passed,
    /// No request at all: an answer that the host reads as plain text.
    Text,
    Unknown,
}

/// The route, and the API in whose shape the client expects errors.
pub(super) fn of(client: &ClientRequest, settings: &ProxySettings) -> (Route, Api) {
    let path = client.target.split('?').next().unwrap_or_default();
    let usual = if header(&client.headers, "anthropic-version").is_some() { Api::Messages } else { Api::Chat };
    let is_bare = client.body.as_ref().is_some_and(Vec::is_empty);
    let is_passed = || settings.pass_routes.iter().any(|it| is_like(&format!("{} {path}", client.method), it));
    // Servers take several spellings for one route, and none of them may slip through `pass_routes` unread.
    let decoded = percent_encoding::percent_decode_str(path).decode_utf8_lossy().to_ascii_lowercase();
    match (client.method.as_str(), unversioned(decoded.trim_end_matches('/'))) {
        _ if !path.starts_with('/') || !is_plain(&decoded) => (Route::Unknown, usual),
        ("POST", "/chat/completions") => (Route::Answer, Api::Chat),
        ("POST", "/responses") => (Route::Answer, Api::Responses),
        ("POST", "/responses/input_tokens") => (Route::Count, Api::Responses),
        ("POST", "/messages") => (Route::Answer, Api::Messages),
        ("POST", "/messages/count_tokens") => (Route::Count, Api::Messages),
        ("GET", rest) if is_bare && (rest == "/models" || rest.starts_with("/models/")) => (Route::Models, usual),
        _ if is_passed() => (Route::Passed, usual),
        _ => (Route::Unknown, usual),
    }
}

/// OpenAI's base URL holds the version and Anthropic's does not. Either is taken for both.
pub(super) fn url(target: &str, api: Api, settings: &ProxySettings) -> String {
    let own = settings.anthropic_upstream.as_ref().filter(|_| api == Api::Messages);
    let Some(base) = own.or(settings.upstream.as_ref()).map(|base| base.trim_end_matches('/')) else {
        return target.into();
    };
    let has_path = base.matches('/').count() > 2;
    match (api, unversioned(target)) {
        (Api::Messages, rest) => format!("{}/v1{rest}", base.strip_suffix("/v1").unwrap_or(base)),
        (_, rest) if has_path => format!("{base}{rest}"),
        // An operator's route outside the API, such as Ollama's own.
        (_, rest) if rest == target && settings.pass_routes.iter().any(|it| is_of(it, target)) => {
            format!("{base}{target}")
        }
        (_, rest) => format!("{base}/v1{rest}"),
    }
}

fn is_of(route: &str, target: &str) -> bool {
    let path = target.split('?').next().unwrap_or_default();
    route.split_once(' ').is_some_and(|(_, pattern)| is_like(path, pattern))
}

fn unversioned(path: &str) -> &str {
    path.strip_prefix("/v1").filter(|rest| rest.starts_with('/')).unwrap_or(path)
}

/// The upstream must not take the path for another.
fn is_plain(decoded: &str) -> bool {
    !decoded.ends_with("/.") && !["..", "/./", "//", "\\", "#", "%", ";"].iter().any(|it| decoded.contains(it))
}
