//! The API keys, kept in memory and in step with their store.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use arc_swap::ArcSwap;
use axum::http::header::AUTHORIZATION;
use axum::http::{HeaderMap, StatusCode};
use safety_stack_host::{ApiKey, KeyStore};
use tokio::sync::Mutex;
use tokio::time::{Instant, sleep, sleep_until, timeout};

use crate::load::Usage;
use crate::rate::RateLimit;
use crate::{ApiError, logging};

/// The only header that carries our key through the proxy, which must not forward it.
pub(crate) const KEY_HEADER: &str = "x-safety-stack-key";

const READ_EVERY: Duration = Duration::from_millis(500);
/// Unknown keys cause no more reads than this allows.
const LEAST_GAP: Duration = Duration::from_millis(50);
/// Keys that could not be read for this long may have been revoked, so they are no longer trusted.
const TRUSTED_FOR: Duration = Duration::from_secs(5);

pub(crate) struct Key {
    pub stored: ApiKey,
    pub rate_limit: Option<RateLimit>,
    pub usage: Usage,
}

pub(crate) struct Keyring {
    store: Arc<dyn KeyStore>,
    by_digest: ArcSwap<HashMap<[u8; 32], Arc<Key>>>,
    /// Set by the first key, and never cleared: losing keys must not open the service.
    required: AtomicBool,
    stale: AtomicBool,
    reads: Mutex<Reads>,
}

/// When reads of the store began.
struct Reads {
    latest: Instant,
    latest_good: Instant,
}

impl Keyring {
    pub async fn load(store: Arc<dyn KeyStore>) -> Result<Self, String> {
        let keys = store.list().await?;
        let reads = Mutex::new(Reads { latest: Instant::now(), latest_good: Instant::now() });
        let keyring = Self { store, by_digest: ArcSwap::default(), required: false.into(), stale: false.into(), reads };
        keyring.replace(keys);
        Ok(keyring)
    }

    pub fn are_required(&self) -> bool {
        self.required.load(Relaxed)
    }

    pub fn are_stale(&self) -> bool {
        self.stale.load(Relaxed)
    }

    pub fn active(&self) -> Vec<Arc<Key>> {
        self.by_digest.load().values().filter(|key| key.stored.is_active()).cloned().collect()
    }

    /// The profiles that active keys are bound to.
    pub fn profiles(&self) -> BTreeSet<String> {
        self.active().iter().filter_map(|key| key.stored.profile.clone()).collect()
    }

    /// Gives `None` on a keyless server.
    pub async fn authenticate(&self, headers: &HeaderMap, is_proxy: bool) -> Result<Option<Arc<Key>>, ApiError> {
        let refuse = |code, message: &'static str| Err(ApiError::new(StatusCode::UNAUTHORIZED, code, message));
        if self.are_stale() {
            return Err(ApiError::unavailable("the API keys cannot be read"));
        }
        let own = headers.get(KEY_HEADER).map(|value| value.as_bytes());
        let usual = || [bearer(headers), headers.get("x-api-key").map(|value| value.as_bytes())].into_iter().flatten();
        let ours = || usual().find(|key| ApiKey::resembles(key));
        if is_proxy && ours().is_some() {
            let message = "Authorization and X-API-Key go to the provider. Send this key as X-Safety-Stack-Key only";
            return refuse("invalid_api_key", message);
        }
        let presented = own.filter(|key| !key.is_empty());
        let presented = if is_proxy { presented } else { presented.or_else(ours).or_else(|| usual().next()) };
        let key = match presented {
            // Even on a keyless server: its owner expects the key's profile, and must not silently get another.
            Some(secret) if ApiKey::resembles(secret) => self.find(ApiKey::digest_of(secret)).await,
            // Many clients will not start without some key.
            _ if !self.are_required() => return Ok(None),
            Some(_) => None,
            None if is_proxy => return refuse("api_key_required", "send an API key as X-Safety-Stack-Key"),
            None => return refuse("api_key_required", "send an API key as `Authorization: Bearer` or X-API-Key"),
        };
        match key.filter(|key| key.stored.revoked.is_none()) {
            Some(key) if key.stored.has_expired() => refuse("expired_api_key", "the API key has expired"),
            Some(key) => Ok(Some(key)),
            None => refuse("invalid_api_key", "the API key is unknown or revoked"),
        }
    }

    pub async fn keep_in_step(&self) {
        loop {
            sleep(READ_EVERY).await;
            self.read_again().await;
        }
    }

    async fn find(&self, digest: [u8; 32]) -> Option<Arc<Key>> {
        let known = || self.by_digest.load().get(&digest).cloned();
        if let Some(key) = known() {
            return Some(key);
        }
        // It may have been made a moment ago.
        Box::pin(self.read_again()).await;
        known()
    }

    /// Callers that wait together share one read.
    async fn read_again(&self) {
        let asked = Instant::now();
        let mut reads = self.reads.lock().await;
        if reads.latest > asked {
            return;
        }
        sleep_until(reads.latest + LEAST_GAP).await;
        let began = Instant::now();
        match timeout(TRUSTED_FOR, self.store.list()).await.unwrap_or_else(|_| Err("it timed out".into())) {
            Ok(keys) => {
                self.replace(keys);
                reads.latest_good = began;
            }
            Err(cause) => logging::failure("the API keys cannot be read", &cause),
        }
        reads.latest = began;
        self.stale.store(reads.latest_good.elapsed() > TRUSTED_FOR, Relaxed);
    }

    fn replace(&self, keys: Vec<ApiKey>) {
        let before = self.by_digest.load();
        let mut changed = Vec::new();
        let keep_or_add = |stored: ApiKey| match before.get(&stored.digest) {
            Some(key) if key.stored == stored => (stored.digest, key.clone()),
            _ => {
                changed.push((stored.id.clone(), stored.is_active()));
                let rate_limit = stored.rate_limit.map(RateLimit::per_minute);
                (stored.digest, Arc::new(Key { stored, rate_limit, usage: Usage::default() }))
            }
        };
        let after: HashMap<_, _> = keys.into_iter().map(keep_or_add).collect();
        self.required.fetch_or(!after.is_empty(), Relaxed);
        self.by_digest.store(after.into());
        changed.into_iter().for_each(|(key, active)| tracing::info!(key, active, "read an API key"));
    }
}

fn bearer(headers: &HeaderMap) -> Option<&[u8]> {
    let (scheme, key) = headers.get(AUTHORIZATION)?.as_bytes().split_at_checked("bearer ".len())?;
    scheme.eq_ignore_ascii_case(b"bearer ").then_some(key.trim_ascii())
}
