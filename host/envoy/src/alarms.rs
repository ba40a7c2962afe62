//! Any number of deadlines on a filter's one timer.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;

use crate::abi;

#[derive(Default)]
pub struct Alarms {
    /// Each time, with the stream to wake.
    pending: RefCell<BTreeSet<(u64, u32)>>,
    next_tick: Cell<Option<u64>>,
}

/// Dropping it calls it off.
pub struct Alarm<'a>(&'a Alarms, (u64, u32));

impl Alarms {
    pub fn set(&self, stream: u32, delay_ms: u32) -> Alarm<'_> {
        let now = abi::steady_ms();
        let time = now + u64::from(delay_ms);
        self.pending.borrow_mut().insert((time, stream));
        if self.next_tick.get().is_none_or(|next| time < next) {
            self.tick_at(Some(time), now);
        }
        Alarm(self, (time, stream))
    }

    /// The streams whose time has come.
    pub fn take_due(&self) -> Vec<u32> {
        let now = abi::steady_ms();
        let mut pending = self.pending.borrow_mut();
        let later = pending.split_off(&(now + 1, 0));
        self.tick_at(later.first().map(|(time, _)| *time), now);
        std::mem::replace(&mut *pending, later).into_iter().map(|(_, stream)| stream).collect()
    }

    fn tick_at(&self, time: Option<u64>, now: u64) {
        self.next_tick.set(time);
        abi::tick_every(time.map_or(0, |time| (time - now).clamp(1, u32::MAX.into()) as u32));
    }
}

impl Alarm<'_> {
    pub fn has_rung(&self) -> bool {
        !self.0.pending.borrow().contains(&self.1)
    }
}

impl Drop for Alarm<'_> {
    fn drop(&mut self) {
        self.0.pending.borrow_mut().remove(&self.1);
    }
}
