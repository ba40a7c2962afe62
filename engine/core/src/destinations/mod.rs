//! Where the operator lets requests go.

mod outbound;
mod stop;
mod suffixes;
mod url;

pub(crate) use outbound::{Checked, header_lines, is_transport_header};
pub(crate) use stop::Stop;
pub use suffixes::PUBLIC_SUFFIXES;
pub(crate) use url::{Url, decoded, is_below};

use outbound::method;
use url::{host_and_port, normal_path};

use crate::SetupError;
use crate::settings::{EgressRule, EgressSettings};

pub(crate) struct Destinations {
    allowed: Vec<Pattern>,
    rules: Vec<Rule>,
}

/// `HOST[:PORT]` or `*.DOMAIN[:PORT]`.
struct Pattern {
    text: String,
    name: String,
    is_wildcard: bool,
    port: Option<u16>,
}

struct Rule {
    host: Pattern,
    methods: Vec<&'static str>,
    paths: Vec<String>,
}

impl Destinations {
    pub(crate) fn new(settings: &EgressSettings, public_suffixes: &str) -> Result<Self, SetupError> {
        settings.check()?;
        let mistake = |key: &str, entry: &str, stop: Stop| {
            SetupError(format!("`egress.{key}`: `{entry}` cannot be used. {}", stop.reason))
        };
        let (mut allowed, mut rules) = (Vec::new(), Vec::new());
        for entry in &settings.allow {
            let pattern = Pattern::new(entry).map_err(|stop| mistake("allow", entry, stop))?;
            if pattern.is_wildcard {
                suffixes::check(&pattern.name, public_suffixes).map_err(|stop| mistake("allow", entry, stop))?;
            }
            allowed.push(pattern);
        }
        for rule in &settings.rules {
            rules.push(Rule::new(rule, &allowed).map_err(|stop| mistake("rules", &rule.host, stop))?);
        }
        Ok(Self { allowed, rules })
    }

    /// The entry of the list that admits `url`.
    pub(crate) fn entry_for(&self, url: &Url) -> Option<&str> {
        let admits = |entry: &&Pattern| {
            entry.covers(&url.host) && entry.port.map_or(url.has_usual_port(), |port| port == url.port)
        };
        self.allowed.iter().find(admits).map(|entry| entry.text.as_str())
    }

    /// A host that has rules takes only what one of them describes.
    pub(crate) fn check_rules(&self, request: &Checked<'_>) -> Result<(), Stop> {
        let url = &request.url;
        let is_about = |rule: &&Rule| rule.host.covers(&url.host) && rule.host.port.is_none_or(|port| port == url.port);
        let rules: Vec<_> = self.rules.iter().filter(is_about).collect();
        let for_path: Vec<_> = rules.iter().filter(|rule| rule.admits_path(&url.path)).collect();
        // Some frameworks take the method from this parameter.
        let overrides_method = url.parameters().any(|(name, _)| name == "_method");
        let admits_method =
            |rule: &Rule| rule.methods.is_empty() || (rule.methods.contains(&request.method) && !overrides_method);
        if rules.is_empty() || for_path.iter().any(|rule| admits_method(rule)) {
            Ok(())
        } else if for_path.is_empty() {
            Err(Stop::refused("path", "No rule for this host admits the path as it is spelt (`egress.rules`)."))
        } else {
            Err(Stop::refused("method", "No rule for this host and path admits the method (`egress.rules`)."))
        }
    }
}

impl Pattern {
    fn new(entry: &str) -> Result<Self, Stop> {
        let text = entry.trim().to_ascii_lowercase();
        let authority = text.strip_prefix("*.").unwrap_or(&text);
        if authority.contains('/') {
            return Err(unusable("Write HOST or HOST:PORT, with no scheme or path."));
        }
        if authority.contains('*') {
            return Err(unusable("A wildcard must be the whole first label, as in *.example.com."));
        }
        let (name, port) = host_and_port(authority)?;
        Ok(Self { is_wildcard: text.starts_with('*'), text, name, port })
    }

    fn covers(&self, host: &str) -> bool {
        if self.is_wildcard { is_below(host, &self.name) } else { host == self.name }
    }

    fn overlaps(&self, other: &Self) -> bool {
        let includes = |wide: &Self, narrow: &Self| wide.is_wildcard && is_below(&narrow.name, &wide.name);
        (&self.name, self.is_wildcard) == (&other.name, other.is_wildcard)
            || includes(self, other)
            || includes(other, self)
    }

    fn has_port(&self, port: u16) -> bool {
        self.port.map_or(matches!(port, 80 | 443), |own| own == port)
    }
}

impl Rule {
    fn new(rule: &EgressRule, allowed: &[Pattern]) -> Result<Self, Stop> {
        let host = Pattern::new(&rule.host)?;
        // A misspelt host would leave the real one without its rules.
        if !allowed.iter().any(|entry| entry.overlaps(&host) && host.port.is_none_or(|port| entry.has_port(port))) {
            return Err(unusable("It is not in `egress.allow`."));
        }
        let path = |path: &String| match path.strip_prefix('/').filter(|path| !path.contains(['*', '?', '#'])) {
            Some(path) => normal_path(path),
            None => Err(unusable("A path starts with / and has no *, ? or #. It admits all that is below it.")),
        };
        Ok(Self {
            host,
            methods: rule.methods.iter().map(|name| method(name)).collect::<Result<_, _>>()?,
            paths: rule.paths.iter().map(path).collect::<Result<_, _>>()?,
        })
    }

    fn admits_path(&self, path: &str) -> bool {
        let is_within = |folder: &String| {
            let rest = path.strip_prefix(folder.as_str());
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/') || folder.ends_with('/'))
        };
        self.paths.is_empty() || (self.paths.iter().any(is_within) && !path.split('/').any(is_ambiguous))
    }
}

/// Whether a server that decodes, trims or folds more than we do could find a separator or `..` in a segment.
fn is_ambiguous(segment: &str) -> bool {
    const SEPARATORS: &str = "/\\%;?#\u{fffd}\u{2024}\u{2025}\u{2215}\u{fe30}\u{fe52}\u{fe68}\u{ff0e}\u{ff0f}\u{ff3c}";
    let segment = decoded(segment);
    segment.contains(|character: char| character.is_control() || SEPARATORS.contains(character))
        || (segment.contains("..") && !segment.contains(char::is_alphanumeric))
}

fn unusable(reason: &str) -> Stop {
    Stop::refused("settings", reason)
}
