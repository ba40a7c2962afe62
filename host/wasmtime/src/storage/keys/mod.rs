//! API keys. Only a key's digest is kept.

mod scope;
mod stored;

use std::num::NonZeroU32;
use std::time::Duration;

pub use scope::Scope;
use serde::Serialize;
use sha2::{Digest, Sha256};
pub use stored::DatabaseKeys;

use crate::Started;
use crate::clock::now;

/// Lets a secret scanner, and the service, tell these keys from others.
const PREFIX: &str = "ssk_";

/// Keeps API keys. A revoked key stays, since a service that has had keys must go on asking for one.
pub trait KeyStore: Send + Sync {
    /// Adds a key, durably.
    fn add(&self, key: ApiKey) -> Started<Result<(), String>>;

    /// Every key, oldest first. A running service calls this twice a second.
    fn list(&self) -> Started<Result<Vec<ApiKey>, String>>;

    /// Marks a key as revoked, unless it is already. Gives false if no key has this id.
    fn revoke(&self, id: &str) -> Started<Result<bool, String>>;
}

/// What is known of a key. Times are seconds since the Unix epoch.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ApiKey {
    /// Names the key in logs, and owns its sessions, reviews and records. It is no secret.
    pub id: String,
    /// The operator's label.
    pub name: String,
    /// See [`digest_of`](Self::digest_of).
    #[serde(skip)]
    pub digest: [u8; 32],
    /// What it may do.
    pub scopes: Vec<Scope>,
    /// The profile that judges its requests, in place of the service's own.
    pub profile: Option<String>,
    /// The most requests a minute, if there is a limit.
    pub rate_limit: Option<NonZeroU32>,
    /// When it was made.
    pub created: u32,
    /// When it stops working.
    pub expires: Option<u32>,
    /// When it was revoked.
    pub revoked: Option<u32>,
}

impl ApiKey {
    /// A key with the default scopes and no rate limit, and its secret, which cannot be recovered later.
    pub fn generate(lifetime: Option<Duration>) -> Result<(Self, String), getrandom::Error> {
        let id = hex::encode(getrandom::u64()?.to_be_bytes());
        let secret = format!("{PREFIX}{id}_{}", hex::encode(super::random_content_key()?));
        let created = now() as u32;
        let key = Self {
            id,
            name: String::new(),
            digest: Self::digest_of(secret.as_bytes()),
            scopes: Scope::DEFAULT.into(),
            profile: None,
            rate_limit: None,
            created,
            expires: lifetime.map(|lifetime| (now() + lifetime.as_secs_f64()).ceil() as u32),
            revoked: None,
        };
        Ok((key, secret))
    }

    /// SHA-256. A secret holds 256 random bits, so a slow hash would add nothing.
    pub fn digest_of(secret: &[u8]) -> [u8; 32] {
        Sha256::digest(secret).into()
    }

    /// Whether this text starts as a secret does.
    pub fn resembles(text: &[u8]) -> bool {
        text.starts_with(PREFIX.as_bytes())
    }

    /// Whether its scopes cover this one.
    pub fn grants(&self, scope: Scope) -> bool {
        self.scopes.iter().any(|held| [scope, Scope::All].contains(held))
    }

    /// Whether its lifetime has passed.
    pub fn has_expired(&self) -> bool {
        self.expires.is_some_and(|expires| now() >= expires.into())
    }

    /// Neither revoked nor expired.
    pub fn is_active(&self) -> bool {
        self.revoked.is_none() && !self.has_expired()
    }
}
