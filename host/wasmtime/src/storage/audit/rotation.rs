//! Replaces the log's secret.
//!
//! Writers use the new secret from the moment that it is stored, and accept the seals of both. The old one is destroyed
//! only when everything has been sealed again. So the log works after a crash at any step.

use safety_stack_transparency::{Rotation, StandIn, leaf_hash};
use serde_json::json;

use super::keys::Keys;
use super::retention::DROPPED;
use super::rows::{OwnedRow, page};
use super::store::{Access, giving_way, transaction};
use super::{AuditError, Ledger};
use crate::storage::random_content_key;

/// The stored value that has the last rotation to have been recorded.
const RECORDED: &str = "rotation";

impl Ledger {
    /// Hands the log to a new key, or finishes an unfinished rotation. It rewrites every row. Appends may go on.
    pub fn rotate_key(&self) -> Result<Rotation, AuditError> {
        let _upkeep = self.custody.lock_for_upkeep()?;
        if !self.keys()?.is_rotating() {
            let secret = random_content_key().map_err(|error| self.custody.key_failure(&error))?;
            // No checkpoint can be under way, so the old key has signed none beyond this size.
            self.extend(|extension| {
                let rotated = extension.keys.rotated(&secret, extension.frontier.size());
                Ok(self.custody.store_keys(&rotated.map_err(|error| self.custody.key_failure(&error))?)?)
            })?;
        }
        self.settle_rotation()
    }

    /// Finishes a rotation that a crash interrupted, if there is one.
    pub fn finish_rotation(&self) -> Result<Option<Rotation>, AuditError> {
        if !self.keys()?.is_rotating() {
            return Ok(None);
        }
        let _upkeep = self.custody.lock_for_upkeep()?;
        self.keys()?.is_rotating().then(|| self.settle_rotation()).transpose()
    }

    fn settle_rotation(&self) -> Result<Rotation, AuditError> {
        let keys = self.keys()?;
        let rotation =
            keys.history.rotations().last().ok_or_else(|| self.custody.key_failure(&"it names no rotation"))?;
        let (note, key) = (rotation.to_string(), rotation.next().to_string());
        let first = self.extend(|extension| {
            if self.store.value(RECORDED)? != note.as_bytes() {
                extension.record(json!({"type": "key_rotation", "key": key, "note": note}));
                self.store.set_value(RECORDED, note.as_bytes())?;
            }
            if let Ok(Some(dropped)) = StandIn::open(&self.store.value(DROPPED)?, &keys.history) {
                self.store.set_value(DROPPED, dropped.sign(&keys.signer).as_bytes())?;
            }
            Ok(extension.first)
        })?;
        // This also syncs the anchor, under its new seal.
        let mut unsealed = first..self.checkpoint()?.head().size;
        self.remove_dropped(first)?;
        loop {
            let rows = page(&*self.store, unsealed.clone())?;
            let Some(last) = rows.last() else { break };
            unsealed.start = last.index + 1;
            let rows = Vec::from_iter(rows.into_iter().filter_map(|row| sealed_again(row, &keys)));
            giving_way(|| transaction(&*self.store, Access::Write, |_| self.store.replace(&OwnedRow::rows(&rows))))?;
        }
        self.custody.store_keys(&keys.settled())?;
        Ok(rotation.clone())
    }
}

/// A row that was changed gets no seal, and one that was moved keeps its old index, so `verify` still names them.
fn sealed_again(mut owned: OwnedRow, keys: &Keys) -> Option<OwnedRow> {
    let (row, hash) = (owned.row(), leaf_hash(&owned.leaf));
    let written_at = keys.open_record(row.seal, &hash, row.labels)?;
    if let Some(hash) = row.erased_hash().filter(|_| written_at == row.index) {
        return Some(row.erased(hash, keys));
    }
    owned.seal = keys.seal_record(written_at, &hash, row.labels);
    Some(owned)
}
