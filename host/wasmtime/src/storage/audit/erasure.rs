//! Replaces records with their stand-ins.

use serde_json::json;

use super::rows::{OwnedRow, page};
use super::store::giving_way;
use super::{AuditError, Ledger};

/// The stored value that is not empty while the database may have stray copies of records that are gone.
pub(super) const UNSCRUBBED: &str = "unscrubbed";
const RECORDS_A_COMMIT: usize = 256;

impl Ledger {
    /// Erases these records in this order, and gives how many were still there. Each commit records what it erased,
    /// and that the key `by` asked. It is recorded even if there are none.
    pub(crate) fn erase(&self, indexes: &[u64], by: &str) -> Result<u64, AuditError> {
        let _upkeep = self.custody.lock_for_upkeep()?;
        self.remove_dropped(self.head()?.first)?;
        let mut count = 0;
        for indexes in indexes.chunks(RECORDS_A_COMMIT).chain(indexes.is_empty().then_some(indexes)) {
            let rows = self.stand_ins(indexes)?;
            let mut erased = Vec::from_iter(rows.iter().map(|row| row.index));
            erased.sort_unstable();
            giving_way(|| {
                self.extend(|extension| {
                    extension.record(json!({"type": "erasure", "indexes": erased, "by": by}));
                    if !rows.is_empty() {
                        self.store.set_value(UNSCRUBBED, &[1])?;
                    }
                    Ok(self.store.replace(&OwnedRow::rows(&rows))?)
                })
            })?;
            count += rows.len() as u64;
        }
        if !self.store.value(UNSCRUBBED)?.is_empty() {
            self.store.scrub()?;
            self.store.set_value(UNSCRUBBED, &[])?;
        }
        Ok(count)
    }

    /// A record that was changed is refused, since its stand-in would hide that.
    fn stand_ins(&self, indexes: &[u64]) -> Result<Vec<OwnedRow>, AuditError> {
        let (keys, mut stand_ins) = (self.keys()?, Vec::new());
        for index in indexes {
            let stored = page(&*self.store, *index..index + 1)?;
            if let Some(row) = stored.first().map(OwnedRow::row).filter(|row| row.erased_hash().is_none()) {
                stand_ins.push(row.erased(row.checked_hash(&keys)?, &keys));
            }
        }
        Ok(stand_ins)
    }
}
