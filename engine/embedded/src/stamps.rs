//! Ids and times for records.

use std::cell::Cell;

use sha2::{Digest, Sha256};

/// An id, and the time in seconds since the Unix epoch.
pub(crate) type Stamp = (String, f64);

/// Makes UUIDv7s from the host's clock and one random seed.
pub(crate) struct Stamps {
    pub now: fn() -> f64,
    seed: [u8; 32],
    drawn: Cell<u64>,
}

impl Stamps {
    pub fn new(now: fn() -> f64, seed: [u8; 32]) -> Self {
        Self { now, seed, drawn: Cell::new(0) }
    }

    pub fn random(&self) -> [u8; 32] {
        let count = self.drawn.replace(self.drawn.get().wrapping_add(1));
        Sha256::new().chain_update(self.seed).chain_update(count.to_be_bytes()).finalize().into()
    }

    pub fn next(&self) -> Stamp {
        let time = (self.now)();
        let random = self.random().first_chunk().copied().unwrap_or_default();
        (uuid::Builder::from_unix_timestamp_millis((time * 1000.0) as u64, &random).into_uuid().to_string(), time)
    }
}
