//! The bounds on requests and bytes in flight. What does not fit is refused at once.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, OnceLock};

use axum::extract::MatchedPath;

use crate::generation::Generation;
use crate::keys::Key;
use crate::rate::Allowance;
use crate::{ApiError, Service};

#[derive(Default)]
pub(crate) struct Load {
    pub connections: AtomicUsize,
    pub requests: AtomicUsize,
    pub bytes: AtomicUsize,
}

/// One request's share of the [`Load`], given back when this is dropped, and what is learnt of it on the way.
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
            return Err(self.shed("max_connections"));
        }
        if !self.admitted.load(Relaxed) {
            let most = self.generation.server.max_requests.get() as usize;
            take(&self.service.load().requests, 1, most).ok_or_else(|| self.shed("max_requests"))?;
            self.admitted.store(true, Relaxed);
        }
        Ok(())
    }

    /// Raises this request's share to `total` bytes. The largest request allowed always fits alone.
    pub fn hold_bytes(&self, total: usize) -> Result<(), ApiError> {
        let more = total.saturating_sub(self.bytes.load(Relaxed));
        if more > 0 {
            let most = (self.generation.server.max_in_flight_mib.get() as usize).saturating_mul(1 << 20);
            take(&self.service.load().bytes, more, most.max(total)).ok_or_else(|| self.shed("max_in_flight_mib"))?;
            self.bytes.fetch_add(more, Relaxed);
        }
        Ok(())
    }

    fn shed(&self, limit: &'static str) -> ApiError {
        self.service.metrics().count_shed(limit);
        crate::logging::failure("a request was shed", limit);
        ApiError::unavailable(format!("the server is at its limit (`server.{limit}`)"))
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        let load = self.service.load();
        load.requests.fetch_sub((*self.admitted.get_mut()).into(), Relaxed);
        load.bytes.fetch_sub(*self.bytes.get_mut(), Relaxed);
    }
}

fn take(used: &AtomicUsize, amount: usize, most: usize) -> Option<usize> {
    used.try_update(Relaxed, Relaxed, |used| used.checked_add(amount).filter(|after| *after <= most)).ok()
}
