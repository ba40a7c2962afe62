//! The headers that the proxy reads, passes on and adds.

use std::collections::BTreeSet;

use crate::decimal::decimal;
use crate::request::{Api, Json, MAX_ID_BYTES, Refusal, Request};
use crate::settings::{Level, RefusalStyle};
use crate::{Decision, Verdict};

pub(super) type Headers = Vec<(String, String)>;

/// No header of this family is passed on in either direction, so none can be forged.
const OURS: &str = "x-safety-stack-";
/// Credentials for Cloudflare Access, which stands in front of the proxy and not of the provider.
const ACCESS: &str = "cf-access-";
const NOT_PASSED: [&str; 16] = [
    "accept-encoding",
    "alt-svc",
    "connection",
    "content-digest",
    "content-length",
    "content-md5",
    "digest",
    "expect",
    "host",
    "keep-alive",
    "proxy-authorization",
    "proxy-connection",
    "te",
    "trailer",
    "transfer-encoding",
    "upgrade",
];

pub(super) fn header<'h>(headers: &'h [(String, String)], name: &str) -> Option<&'h str> {
    headers.iter().find(|(known, _)| known == name).map(|(_, value)| value.trim())
}

pub(super) fn set(headers: &mut Headers, name: &str, value: &str) {
    headers.retain(|(known, _)| known != name);
    headers.push((name.into(), value.into()));
}

pub(super) fn passed_on(mut headers: Headers) -> Headers {
    let named = header(&headers, "connection").unwrap_or_default().to_ascii_lowercase();
    let is_for_this_hop = |name: &str| NOT_PASSED.contains(&name) || named.split(',').any(|it| it.trim() == name);
    headers
        .retain(|(name, _)| ![OURS, ACCESS, ":"].iter().any(|start| name.starts_with(start)) && !is_for_this_hop(name));
    headers
}

pub(super) fn is_compressed(headers: &[(String, String)]) -> bool {
    headers.iter().any(|(name, value)| name == "content-encoding" && !value.eq_ignore_ascii_case("identity"))
}

/// What an exchange's decisions come to, for the headers of its request and its response.
#[derive(Default)]
pub(super) struct Labels {
    verdict: Option<Verdict>,
    codes: Vec<String>,
    ids: Vec<(&'static str, String)>,
    unread: usize,
}

impl Labels {
    pub(super) fn add(&mut self, decision: &Decision) {
        self.ids.push((if self.verdict.is_none() { "id" } else { "answer-id" }, decision.id.clone()));
        if let Some(review) = &decision.review_id {
            self.ids.retain(|(name, _)| *name != "review-id");
            self.ids.push(("review-id", review.clone()));
        }
        self.verdict = self.verdict.max(Some(decision.decision));
        self.unread += decision.coverage.unread.len();
        let codes = decision.reason_codes.iter().map(|code| code.name());
        self.codes.extend(Vec::from_iter(codes.filter(|code| !self.codes.contains(code))));
    }

    pub(super) fn headers(&self) -> impl Iterator<Item = (String, String)> {
        let verdict = self.verdict.map(|verdict| ("decision", verdict.as_str().into()));
        let codes = (!self.codes.is_empty()).then(|| ("reason-codes", self.codes.join(",")));
        let unread = (self.unread > 0).then(|| ("unread", self.unread.to_string()));
        let all = verdict.into_iter().chain(self.ids.iter().cloned()).chain(codes).chain(unread);
        all.map(|(name, value)| (format!("{OURS}{name}"), value))
    }
}

/// What a client says in our headers. Like a request's fields, they can only tighten.
#[derive(Default)]
pub(super) struct Options {
    pub session_id: Option<String>,
    user_id: Option<String>,
    pub constitutions: Vec<String>,
    pub level: Option<Level>,
    untrusted: Vec<String>,
    pub refusal: Option<RefusalStyle>,
}

impl Options {
    /// The same, from a request's own fields.
    pub(super) fn of(request: Request<'_>) -> Self {
        let constitutions = request.constitutions.into_iter().map(Into::into).collect();
        let Request { session_id, user_id, level, .. } = request;
        Self { session_id, user_id, constitutions, level, ..Self::default() }
    }

    pub(super) fn read(headers: &[(String, String)]) -> Result<Self, Refusal> {
        let mut options = Self::default();
        for (name, value) in headers.iter().filter_map(|(name, value)| Some((name.strip_prefix(OURS)?, value.trim()))) {
            let must = |be: &str| Refusal::invalid(format!("The header `{OURS}{name}` must be {be}."));
            let list = || value.split(',').map(str::trim).filter(|item| !item.is_empty()).map(String::from);
            match name {
                _ if value.is_empty() => {}
                "session" | "user" if value.len() > MAX_ID_BYTES => {
                    return Err(must(&format!("at most {MAX_ID_BYTES} bytes")));
                }
                "session" => options.session_id = Some(value.into()),
                "user" => options.user_id = Some(value.into()),
                "constitutions" => options.constitutions.extend(list()),
                "untrusted" => options.untrusted.extend(list()),
                "adherence" => {
                    let level = Level::try_from(decimal(value).unwrap_or(f64::NAN));
                    options.level = Some(level.map_err(|_| must("a number from 1 to 5"))?);
                }
                "refusal" if value.eq_ignore_ascii_case("error") => options.refusal = Some(RefusalStyle::Error),
                "refusal" if value.eq_ignore_ascii_case("answer") => options.refusal = Some(RefusalStyle::Answer),
                "refusal" => return Err(must("`error` or `answer`")),
                "key" | "decision" | "id" | "answer-id" | "review-id" | "reason-codes" | "unread" => {}
                // Misspelling one would silently weaken the check.
                _ => {
                    return Err(Refusal::invalid(format!(
                        "A header that starts with `{OURS}` is unknown. It may end in key, session, user, untrusted, \
                         constitutions, adherence or refusal."
                    )));
                }
            }
        }
        Ok(options)
    }

    pub(super) fn apply<'a>(&'a self, request: &mut Request<'a>, api: Api, body: &Json<'_>) -> Result<(), Refusal> {
        (request.session_id, request.user_id) = (self.session_id.clone(), self.user_id.clone());
        request.constitutions = self.constitutions.iter().map(String::as_str).collect();
        request.level = self.level;
        let pointers: Option<BTreeSet<_>> = self.untrusted.iter().map(|mark| pointer(mark, api, body)).collect();
        if !pointers.is_some_and(|pointers| request.distrust(&pointers)) {
            return Err(Refusal::invalid(format!(
                "The header `{OURS}untrusted` names no text of this request. It takes messages' indices, or JSON Pointers."
            )));
        }
        Ok(())
    }
}

/// An index counts from the first message, or, if it is negative, from the last.
fn pointer(mark: &str, api: Api, body: &Json<'_>) -> Option<String> {
    if mark.starts_with('/') {
        return Some(mark.into());
    }
    let (name, index) = (api.list_name(), mark.parse::<isize>().ok()?);
    let Json::Array(turns) = body.get(name)? else { return matches!(index, -1 | 0).then(|| format!("/{name}")) };
    Some(format!("/{name}/{}", usize::try_from(index).ok().or(turns.len().checked_add_signed(index))?))
}

#[cfg(test)]
mod tests {
    #[test]
    fn credentials_for_this_hop_are_not_passed_on() {
        let names = ["cf-access-client-secret", "authorization", "x-safety-stack-key", "proxy-authorization", "cf-ray"];
        let passed = super::passed_on(names.map(|name| (name.into(), "value".into())).into());
        assert_eq!(Vec::from_iter(passed.iter().map(|(name, _)| name)), ["authorization", "cf-ray"]);
    }
}
