//! Drops the oldest records, and keeps just the nodes that proofs still need.
//!
//! One commit records the drop and moves the head's first index. The rows go afterwards, a few at a time, and any
//! that a crash leaves go with the next upkeep.

use std::collections::BTreeSet;
use std::ops::{ControlFlow, Range};

use safety_stack_transparency::{Frontier, StandIn, leaves_for_consistency};
use serde::Deserialize;
use serde_json::json;

use super::erasure::UNSCRUBBED;
use super::keys::Head;
use super::rows::page;
use super::store::{Access, giving_way, transaction};
use super::{AuditError, Ledger, Tampering};
use crate::clock::now;

/// The stored value that has the stand-in for all that was dropped.
pub(super) const DROPPED: &str = "dropped";
/// A record dated further ahead than this has no date, or one wrong clock would stop retention for good.
const CLOCK_ERROR_SECONDS: f64 = 86_400.0;

#[derive(Deserialize)]
struct Dated {
    timestamp: f64,
}

impl Ledger {
    /// Drops the records up to the first one dated `before` or later, in Unix seconds, and gives their indexes.
    /// They are checked first, so that dropping them hides no change. Appends may go on.
    pub fn prune(&self, before: f64) -> Result<Range<u64>, AuditError> {
        let _upkeep = self.custody.lock_for_upkeep()?;
        let head = self.head()?;
        let start = self.start_after_pruning(head, before)?;
        let dropped = head.first..start.size();
        if !dropped.is_empty() {
            self.extend(|extension| {
                extension.first = dropped.end;
                let records = dropped.end - dropped.start;
                extension
                    .record(json!({"type": "retention", "before": before, "first": dropped.end, "records": records}));
                self.store.set_value(UNSCRUBBED, &[1])?;
                Ok(self.store.set_value(DROPPED, StandIn::Dropped(start).sign(&extension.keys.signer).as_bytes())?)
            })?;
        }
        self.remove_dropped(dropped.end)?;
        self.store.reclaim()?;
        Ok(dropped)
    }

    /// What [`prune`](Self::prune) would drop.
    pub fn prunable(&self, before: f64) -> Result<Range<u64>, AuditError> {
        self.despite_upkeep(|| {
            let head = self.head()?;
            Ok(head.first..self.start_after_pruning(head, before)?.size())
        })
    }

    fn start_after_pruning(&self, head: Head, before: f64) -> Result<Frontier, AuditError> {
        let (keys, latest) = (self.keys()?, now() + CLOCK_ERROR_SECONDS);
        let mut frontier = self.start(&keys, head.first)?;
        let (mut start, mut nodes, mut fault) = (frontier.clone(), Vec::new(), None);
        self.store.read(head.first..head.tree.size, &mut |row| {
            let index = frontier.size();
            let hash = if row.index == index { row.checked_hash(&keys) } else { Err(Tampering::Removed { index }) };
            let Ok(hash) = hash.map_err(|tampering| fault = Some(tampering)) else { return ControlFlow::Break(()) };
            let time = serde_json::from_slice(row.leaf).ok().map(|Dated { timestamp }| timestamp);
            if time.is_some_and(|time| (before..latest).contains(&time)) {
                return ControlFlow::Break(());
            }
            nodes.clear();
            frontier.push(hash, |node| nodes.extend_from_slice(node));
            if nodes != row.nodes {
                fault = Some(Tampering::Hashes { index });
                return ControlFlow::Break(());
            }
            // One with no date goes only with a later record that is old.
            if time.is_some_and(|time| time < before) {
                start.clone_from(&frontier);
            }
            ControlFlow::Continue(())
        })?;
        fault.map_or(Ok(()), Err)?;
        let is_prefix = head.tree.extends(start.head(), |node| self.node(node))?;
        if is_prefix { Ok(start) } else { Err(Tampering::Rewritten { size: start.size() }.into()) }
    }

    /// Deletes the rows below `first`. The caller holds the lock for upkeep.
    pub(super) fn remove_dropped(&self, first: u64) -> Result<(), AuditError> {
        // Of the checkpoints on either side of some rows, the nearest needs every node there that the others do.
        let mut nearest_below = None;
        loop {
            let rows = page(&*self.store, 0..first)?;
            let Some(rows) = rows.first().zip(rows.last()).map(|(low, high)| low.index..high.index + 1) else {
                return Ok(());
            };
            let mut size = *nearest_below.get_or_insert(rows.start);
            let mut keep = BTreeSet::<u64>::new();
            loop {
                keep.extend(leaves_for_consistency(size).filter(|leaf| rows.contains(leaf)));
                if size >= rows.end {
                    break;
                }
                nearest_below = Some(size);
                size = self.store.checkpoint_from(size + 1)?.map_or(first, |signed| signed.size.min(first));
            }
            let keep = Vec::from_iter(keep);
            giving_way(|| transaction(&*self.store, Access::Write, |_| self.store.remove(rows, &keep)))?;
        }
    }
}
