//! What several stacks in one process count together.

use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use crate::model_bounds::SharedBounds;
use crate::model_load::SharedLoads;

/// What stacks that were built [`sharing_with`](crate::StackBuilder::sharing_with) one another count together.
#[derive(Default)]
pub(crate) struct Family {
    pub model_bounds: SharedBounds,
    pub model_loads: SharedLoads,
    rejections: Mutex<Rejections>,
}

/// The evaluations that ended in [`Rejected`](crate::Rejected).
#[derive(Clone, Copy, Debug, Default)]
pub struct Rejections {
    /// How many there were.
    pub count: u64,
    /// When the last one was.
    pub latest: Option<Instant>,
}

impl Family {
    pub fn rejections(&self) -> Rejections {
        *self.rejections.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn count_rejection(&self) {
        let mut rejections = self.rejections.lock().unwrap_or_else(PoisonError::into_inner);
        *rejections = Rejections { count: rejections.count.saturating_add(1), latest: Some(Instant::now()) };
    }
}
