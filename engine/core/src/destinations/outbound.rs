//! A request whose method, URL, headers and body are all well formed.

use std::net::SocketAddr;

use super::Stop;
use super::url::{Url, decoded};
use crate::settings::EgressSettings;
use crate::{FetchRequest, Outbound};

const METHODS: [&str; 7] = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"];
const MAX_HEADER_BYTES: usize = 8192;
const MAX_SESSION_BYTES: usize = 256;

/// Headers about one connection or the framing of one message, which are passed on in neither direction.
const TRANSPORT_HEADERS: [&str; 8] =
    ["connection", "content-encoding", "content-length", "keep-alive", "te", "trailer", "transfer-encoding", "upgrade"];

/// Headers that are the host's to set, or with which a server would act on another host, path or method.
const RESERVED_HEADERS: [&str; 8] =
    ["host", "accept-encoding", "cookie", "expect", "forwarded", "http2-settings", "x-host", "x-rewrite-url"];
const RESERVED_PREFIXES: [&str; 5] = ["proxy-", "x-forwarded-", "x-http-", "x-method-", "x-original-"];

pub(crate) struct Checked<'a> {
    pub method: &'static str,
    pub url: Url,
    pub headers: Vec<(String, String)>,
    pub body: &'a str,
}

impl<'a> Checked<'a> {
    pub(crate) fn new(request: &'a FetchRequest, settings: &EgressSettings) -> Result<Self, Stop> {
        let url = Url::parse(&request.url)?;
        let header_bytes = request.headers.iter().map(|(name, value)| name.len() + value.len() + ": \r\n".len()).sum();
        let sizes = [
            ("The headers are", header_bytes, MAX_HEADER_BYTES),
            ("The body (`egress.request_bytes`) is", request.body.len(), settings.request_bytes as usize),
            ("The session's id is", request.session_id.as_ref().map_or(0, String::len), MAX_SESSION_BYTES),
        ];
        if let Some((part, _, limit)) = sizes.iter().find(|(_, size, limit)| size > limit) {
            return Err(Stop::refused("too_large", format!("{part} over {limit} bytes.")));
        }
        let body = str::from_utf8(&request.body).ok().filter(|body| !body.contains('\0'));
        Ok(Self {
            method: method(&request.method)?,
            url,
            headers: request.headers.iter().map(|(name, value)| header(name, value)).collect::<Result<_, _>>()?,
            body: body
                .ok_or_else(|| Stop::refused("unreadable", "The body is not UTF-8 text, so it cannot be checked."))?,
        })
    }

    /// All that the receiver learns, as one text.
    pub(crate) fn outline(&self) -> String {
        let Self { method, url, headers, body } = self;
        decoded(&format!("{method} {}{}\n{}{body}", url.authority(), url.target(), header_lines(headers)))
    }

    pub(crate) fn to(&self, address: SocketAddr, settings: &EgressSettings) -> Outbound {
        Outbound {
            address: address.to_string(),
            tls_name: self.url.is_tls.then(|| self.url.host.clone()),
            method: self.method.into(),
            target: self.url.target(),
            headers: std::iter::once(("host".into(), self.url.authority())).chain(self.headers.clone()).collect(),
            body: self.body.into(),
            timeout_ms: settings.timeout_ms,
            max_bytes: settings.response_bytes,
        }
    }
}

pub(super) fn method(name: &str) -> Result<&'static str, Stop> {
    let known = METHODS.into_iter().find(|method| method.eq_ignore_ascii_case(name));
    known.ok_or_else(|| Stop::refused("method", format!("The method must be one of {}.", METHODS.join(", "))))
}

pub(crate) fn is_transport_header(name: &str) -> bool {
    TRANSPORT_HEADERS.contains(&name)
}

pub(crate) fn header_lines(headers: &[(String, String)]) -> String {
    headers.iter().flat_map(|(name, value)| [name, ": ", value, "\n"]).collect()
}

fn header(name: &str, value: &str) -> Result<(String, String), Stop> {
    let is_name = !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
    if !is_name || !value.bytes().all(|byte| matches!(byte, b' '..=b'~' | b'\t')) {
        let reason = "A header's name must be letters, digits, - and _, and its value printable ASCII.";
        return Err(Stop::refused("header", reason));
    }
    // Many servers read an underscore as a hyphen.
    let read_as = name.to_ascii_lowercase().replace('_', "-");
    let reserved = TRANSPORT_HEADERS.iter().chain(&RESERVED_HEADERS).find(|reserved| **reserved == read_as);
    match reserved.or_else(|| RESERVED_PREFIXES.iter().find(|prefix| read_as.starts_with(**prefix))) {
        Some(reserved) => Err(Stop::refused("header", format!("A caller cannot set `{reserved}` headers."))),
        None => Ok((name.into(), value.trim_ascii().into())),
    }
}
