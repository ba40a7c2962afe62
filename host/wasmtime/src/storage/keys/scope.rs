//! What an API key may do.

use std::fmt;
use std::str::FromStr;

use serde::{Serialize, Serializer};

/// One thing that an API key may do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    /// `*`: everything.
    All,
    /// `pdp:adjudicate`: decisions and tokens, and the key's own records and reviews.
    Adjudicate,
    /// `safety:evaluate`: the filter alone.
    Evaluate,
    /// `constitutions:read`: the constitutions and personas.
    ConstitutionsRead,
    /// `proxy`: the guarding proxy.
    Proxy,
    /// `fetch`: fetches under the egress policy.
    Fetch,
    /// `safety:metrics`: the whole service's metrics.
    Metrics,
    /// `reviews:resolve`: every caller's reviews.
    ReviewsResolve,
    /// `audit:read`: every caller's records.
    AuditRead,
    /// `audit:append`: adding records that another host made.
    AuditAppend,
    /// `audit:erase`: erasing any caller's users and sessions.
    AuditErase,
    /// `settings:reload`: reading the configuration again.
    Reload,
}

impl Scope {
    /// What a new key gets unless told otherwise. None of these reaches another key's data.
    pub const DEFAULT: [Self; 5] =
        [Self::Adjudicate, Self::Evaluate, Self::ConstitutionsRead, Self::Proxy, Self::Fetch];

    const PRIVILEGED: [Self; 7] = [
        Self::Metrics,
        Self::ReviewsResolve,
        Self::AuditRead,
        Self::AuditAppend,
        Self::AuditErase,
        Self::Reload,
        Self::All,
    ];

    /// The name that operators and clients see.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::All => "*",
            Self::Adjudicate => "pdp:adjudicate",
            Self::Evaluate => "safety:evaluate",
            Self::ConstitutionsRead => "constitutions:read",
            Self::Proxy => "proxy",
            Self::Fetch => "fetch",
            Self::Metrics => "safety:metrics",
            Self::ReviewsResolve => "reviews:resolve",
            Self::AuditRead => "audit:read",
            Self::AuditAppend => "audit:append",
            Self::AuditErase => "audit:erase",
            Self::Reload => "settings:reload",
        }
    }
}

impl FromStr for Scope {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let scopes = || Self::DEFAULT.into_iter().chain(Self::PRIVILEGED);
        scopes()
            .find(|scope| scope.as_str().eq_ignore_ascii_case(name.trim()))
            .ok_or_else(|| format!("the scopes are {}", scopes().map(Self::as_str).collect::<Vec<_>>().join(", ")))
    }
}

impl fmt::Display for Scope {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.as_str())
    }
}

impl Serialize for Scope {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}
