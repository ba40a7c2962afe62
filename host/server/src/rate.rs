//! One key's rate limit.

use std::num::NonZeroU32;
use std::time::Duration;

use axum::http::{HeaderMap, HeaderName};
use governor::clock::Clock;
use governor::middleware::StateInformationMiddleware;
use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};
use safety_stack_host::now;

use crate::ApiError;

/// A minute's worth may come at once, and is then earned back evenly.
pub(crate) struct RateLimit {
    quota: Quota,
    limiter: DefaultDirectRateLimiter<StateInformationMiddleware>,
}

/// Where a key stands after a request.
pub(crate) struct Allowance {
    quota: Quota,
    remaining: u32,
    /// Set if the request was over the limit.
    wait: Option<Duration>,
}

impl RateLimit {
    pub fn per_minute(requests: NonZeroU32) -> Self {
        let quota = Quota::per_minute(requests);
        Self { quota, limiter: RateLimiter::direct(quota).with_middleware() }
    }

    pub fn spend(&self) -> Allowance {
        let (remaining, wait) = match self.limiter.check() {
            Ok(state) => (state.remaining_burst_capacity(), None),
            Err(refusal) => (0, Some(refusal.wait_time_from(self.limiter.clock().now()))),
        };
        Allowance { quota: self.quota, remaining, wait }
    }
}

impl Allowance {
    pub fn check(&self) -> Result<(), ApiError> {
        let Some(wait) = self.wait else { return Ok(()) };
        let message = format!("this key may make {} requests a minute", self.quota.burst_size());
        Err(ApiError::too_many(message, wait))
    }

    pub fn describe(&self, headers: &mut HeaderMap) {
        let limit = self.quota.burst_size().get();
        let until_full = self.quota.replenish_interval().saturating_mul(limit.saturating_sub(self.remaining));
        let reset = (now() + until_full.as_secs_f64()).ceil() as u64;
        headers.insert(const { HeaderName::from_static("x-ratelimit-limit") }, limit.into());
        headers.insert(const { HeaderName::from_static("x-ratelimit-remaining") }, self.remaining.into());
        headers.insert(const { HeaderName::from_static("x-ratelimit-reset") }, reset.into());
    }
}
