//! The one parse of a URL. What is judged and what is sent are both these parts.
//!
//! A spelling that two parsers could read differently is refused, not repaired.

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};

use super::Stop;

const MAX_URL_BYTES: usize = 8192;
const ESCAPED: &AsciiSet =
    &CONTROLS.add(b' ').add(b'"').add(b'<').add(b'>').add(b'`').add(b'{').add(b'}').add(b'|').add(b'^');
const LOCAL_DOMAINS: [&str; 6] = ["localhost", "localdomain", "local", "internal", "arpa", "onion"];

#[derive(Debug)]
pub(crate) struct Url {
    pub is_tls: bool,
    /// In lower case, with no final dot.
    pub host: String,
    /// The host and port as the caller wrote them. Lower case would hide a key from the filter, but not from its thief.
    pub written: String,
    pub port: u16,
    /// With no dot segments, and no escapes of unreserved characters.
    pub path: String,
    pub query: Option<String>,
}

impl Url {
    pub(super) fn parse(text: &str) -> Result<Self, Stop> {
        let text = text.trim_ascii();
        if text.len() > MAX_URL_BYTES {
            return Err(Stop::refused("too_large", format!("The URL is over {MAX_URL_BYTES} bytes.")));
        }
        if text.contains(|character: char| character.is_control() || character == '\\') {
            return Err(invalid("The URL holds a backslash or a control character."));
        }
        let (is_tls, rest) = match text.split_once("://") {
            Some((scheme, rest)) if scheme.eq_ignore_ascii_case("https") => (true, rest),
            Some((scheme, rest)) if scheme.eq_ignore_ascii_case("http") => (false, rest),
            _ => return Err(Stop::refused("scheme", "The URL must start with https:// or http://.")),
        };
        let (rest, _fragment) = cut(rest, '#');
        let (rest, query) = cut(rest, '?');
        let (authority, path) = cut(rest, '/');
        if authority.contains('@') {
            return Err(Stop::refused("credentials", "The URL must hold no user name or password."));
        }
        let (host, port) = host_and_port(authority)?;
        if !host.contains('.') || LOCAL_DOMAINS.iter().any(|domain| is_below(&host, domain)) {
            return Err(Stop::refused("local_name", "The host is not a full public name."));
        }
        Ok(Self {
            is_tls,
            host,
            written: authority.into(),
            port: port.unwrap_or(usual_port(is_tls)),
            path: normal_path(path.unwrap_or_default())?,
            query: query.map(|query| utf8_percent_encode(query, ESCAPED).to_string()),
        })
    }

    pub(super) fn has_usual_port(&self) -> bool {
        self.port == usual_port(self.is_tls)
    }

    pub(crate) fn authority(&self) -> String {
        if self.has_usual_port() { self.host.clone() } else { format!("{}:{}", self.host, self.port) }
    }

    pub(crate) fn target(&self) -> String {
        self.query.as_ref().map_or_else(|| self.path.clone(), |query| format!("{}?{query}", self.path))
    }

    /// The query's names and values, decoded.
    pub(crate) fn parameters(&self) -> impl Iterator<Item = (String, String)> {
        let pairs = self.query.iter().flat_map(|query| query.split(['&', ';'])).map(|pair| cut(pair, '='));
        pairs.map(|(name, value)| (decoded(name), decoded(value.unwrap_or_default())))
    }
}

/// Reads `HOST[:PORT]`, in a URL or in the settings.
pub(super) fn host_and_port(authority: &str) -> Result<(String, Option<u16>), Stop> {
    let raw_ip = || Stop::refused("raw_ip", "The host is an IP address; only names are fetched.");
    if authority.starts_with('[') || authority.matches(':').count() > 1 {
        return Err(raw_ip());
    }
    if !authority.is_ascii() {
        return Err(invalid("The host is not ASCII; use Punycode (xn--)."));
    }
    let (host, port) = cut(authority, ':');
    let host = host.strip_suffix('.').unwrap_or(host).to_ascii_lowercase();
    let is_label = |label: &str| {
        (1..=63).contains(&label.len())
            && label.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
    };
    if host.len() > 253 || !host.split('.').all(is_label) {
        return Err(invalid("The host is not a valid name."));
    }
    // Decimal, octal, hexadecimal and short forms all end in a label that starts with a digit. No top-level domain does.
    if host.rsplit('.').next().is_some_and(|last| last.starts_with(|first: char| first.is_ascii_digit())) {
        return Err(raw_ip());
    }
    let port = port.map(|port| {
        let number = port.parse().ok().filter(|number| *number > 0 && !port.starts_with('+'));
        number.ok_or_else(|| invalid("The port is not a number from 1 to 65535."))
    });
    Ok((host, port.transpose()?))
}

/// `path` comes without its first slash.
pub(super) fn normal_path(path: &str) -> Result<String, Stop> {
    let escaped = utf8_percent_encode(path, ESCAPED).to_string();
    let mut pieces = escaped.split('%');
    let mut plain = String::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        let mut byte = [0];
        let escape = piece.split_at_checked(2).filter(|(digits, _)| hex::decode_to_slice(digits, &mut byte).is_ok());
        let (digits, rest) =
            escape.ok_or_else(|| invalid("The path has a % that starts no escape; write it as %25."))?;
        match byte {
            [byte] if byte.is_ascii_alphanumeric() || b"-._~".contains(&byte) => plain.push(byte.into()),
            _ => plain.extend(["%", &digits.to_ascii_uppercase()]),
        }
        plain.push_str(rest);
    }
    let mut segments = Vec::new();
    for segment in plain.split('/') {
        match segment {
            "." => {}
            ".." => drop(segments.pop()),
            _ => segments.push(segment),
        }
    }
    if matches!(plain.rsplit('/').next(), Some("." | "..")) {
        segments.push("");
    }
    Ok(format!("/{}", segments.join("/")))
}

/// Whether `host` is a subdomain of `domain`, at any depth.
pub(crate) fn is_below(host: &str, domain: &str) -> bool {
    host.strip_suffix(domain).is_some_and(|labels| labels.ends_with('.'))
}

pub(crate) fn decoded(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}

fn cut(text: &str, at: char) -> (&str, Option<&str>) {
    text.split_once(at).map_or((text, None), |(before, after)| (before, Some(after)))
}

fn usual_port(is_tls: bool) -> u16 {
    if is_tls { 443 } else { 80 }
}

fn invalid(reason: &str) -> Stop {
    Stop::refused("url", reason)
}
