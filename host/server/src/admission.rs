//! The bounds on requests and bytes in flight. What does not fit is refused at once.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use axum::extract::MatchedPath;

use crate::generation::Generation;
use crate::keys::Key;
use crate::load::Usage;
use crate::rate::Allowance;
use crate::{ApiError, Service};

/// Bodies up to this size are bounded by their number alone, so that a few large ones cannot keep them out.
const SMALL_BODY: usize = 16 << 10;

/// One request's share of the load, given back when this is dropped, and what is learnt of it on the way.
pub(crate) struct Place {
    pub service: Service,
    pub generation: Arc<Generation>,
    /// The matched path, or `None` for the proxy. Unset if the route asks for no caller.
    pub route: OnceLock<Option<MatchedPath>>,
    pub key: OnceLock<(Arc<Key>, Option<Allowance>)>,
    pub body_was_read: AtomicBool,
    /// Its connection is past `max_connections`.
    is_surplus: bool,
    admitted: AtomicBool,
    bytes: AtomicUsize,
}

impl Place {
    pub fn new(service: Service, is_surplus: bool) -> Self {
        Self {
            generation: service.generation(),
            service,
            route: OnceLock::new(),
            key: OnceLock::new(),
            body_was_read: false.into(),
            is_surplus,
            admitted: false.into(),
            bytes: 0.into(),
        }
    }

    /// Counts the request against the key's rate, once.
    pub fn charge(&self, key: &Arc<Key>) -> Result<(), ApiError> {
        let (_, allowance) = self.key.get_or_init(|| (key.clone(), key.rate_limit.as_ref().map(|rate| rate.spend())));
        allowance.as_ref().map_or(Ok(()), Allowance::check)
    }

    pub fn admit(&self) -> Result<(), ApiError> {
        if self.is_surplus {
            return Err(self.shed("max_connections", false));
        }
        if !self.admitted.load(Relaxed) {
            let most = self.generation.server.max_requests.get() as usize;
            self.take(|usage| &usage.requests, 1, most, 1).map_err(|is_own| self.shed("max_requests", is_own))?;
            self.admitted.store(true, Relaxed);
        }
        Ok(())
    }

    /// Raises this request's share to `total` bytes. A request of any allowed size fits if it is alone.
    pub fn hold_bytes(&self, total: usize) -> Result<(), ApiError> {
        let more = total.saturating_sub(self.bytes.load(Relaxed));
        if more > 0 && total > SMALL_BODY {
            let most = (self.generation.server.max_in_flight_mib.get() as usize).saturating_mul(1 << 20);
            self.take(|usage| &usage.bytes, more, most, total)
                .map_err(|is_own| self.shed("max_in_flight_mib", is_own))?;
            self.bytes.fetch_add(more, Relaxed);
        }
        Ok(())
    }

    /// One key may take three quarters of `most`. An error tells whether it was that share that ran out.
    fn take(&self, of: fn(&Usage) -> &AtomicUsize, amount: usize, most: usize, alone: usize) -> Result<(), bool> {
        let add = |usage, most: usize| {
            let fitting = |used: usize| used.checked_add(amount).filter(|after| *after <= most.max(alone));
            of(usage).try_update(Relaxed, Relaxed, fitting).is_ok()
        };
        let own = self.own_usage();
        if own.is_some_and(|own| !add(own, most - most / 4)) {
            return Err(true);
        }
        if !add(&self.service.load().usage, most) {
            if let Some(own) = own {
                of(own).fetch_sub(amount, Relaxed);
            }
            return Err(false);
        }
        Ok(())
    }

    fn own_usage(&self) -> Option<&Usage> {
        self.key.get().map(|(key, _)| &key.usage)
    }

    fn shed(&self, limit: &'static str, is_own_share: bool) -> ApiError {
        self.service.metrics().count_shed(limit);
        crate::logging::failure("a request was shed", limit);
        match is_own_share {
            true => ApiError::too_many(format!("this key has used its share of `server.{limit}`"), Duration::ZERO),
            false => ApiError::unavailable(format!("the server is at its limit (`server.{limit}`)")),
        }
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        for usage in self.own_usage().into_iter().chain([&self.service.load().usage]) {
            usage.requests.fetch_sub(self.admitted.load(Relaxed).into(), Relaxed);
            usage.bytes.fetch_sub(self.bytes.load(Relaxed), Relaxed);
        }
    }
}
