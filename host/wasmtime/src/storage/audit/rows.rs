//! Rows outside the store: sealed for writing, or kept from a read.

use std::ops::{ControlFlow, Range};

use safety_stack_transparency::{Hash, StandIn, leaf_hash};

use super::Tampering;
use super::keys::Keys;
use super::labels::Labels;
use super::store::{AuditStore, Row, Stored};

/// A page ends with the row that reaches either bound.
const PAGE_ROWS: usize = 256;
const PAGE_BYTES: usize = 1 << 20;

pub struct OwnedRow {
    pub index: u64,
    id: Vec<u8>,
    caller: Vec<u8>,
    session: Vec<u8>,
    is_remote: bool,
    pub leaf: Vec<u8>,
    nodes: Vec<u8>,
    pub seal: Vec<u8>,
}

impl OwnedRow {
    pub fn row(&self) -> Row<'_> {
        let labels = Labels { id: &self.id, caller: &self.caller, session: &self.session, is_remote: self.is_remote };
        Row { index: self.index, labels, leaf: &self.leaf, nodes: &self.nodes, seal: &self.seal }
    }

    pub fn rows(rows: &[Self]) -> Vec<Row<'_>> {
        rows.iter().map(Self::row).collect()
    }
}

impl From<Row<'_>> for OwnedRow {
    fn from(row: Row<'_>) -> Self {
        let Labels { id, caller, session, is_remote } = row.labels;
        let [id, caller, session, leaf, nodes, seal] =
            [id, caller, session, row.leaf, row.nodes, row.seal].map(Vec::from);
        Self { index: row.index, id, caller, session, is_remote, leaf, nodes, seal }
    }
}

impl Row<'_> {
    /// The hash that the tree has for it, if it is as it was sealed at this index.
    pub fn checked_hash(&self, keys: &Keys) -> Result<Hash, Tampering> {
        let hash = leaf_hash(self.leaf);
        if keys.open_record(self.seal, &hash, self.labels) != Some(self.index) {
            return Err(Tampering::Edited { index: self.index, id: shown_id(self.labels.id) });
        }
        Ok(self.erased_hash().unwrap_or(hash))
    }

    /// The hash of the record that was here, if this is its stand-in.
    pub fn erased_hash(&self) -> Option<Hash> {
        match StandIn::claimed_by(self.leaf)? {
            StandIn::Erased { hash, .. } => Some(hash),
            StandIn::Dropped(_) => None,
        }
    }

    /// The row with only a stand-in for its record, which had this hash.
    pub fn erased(&self, hash: Hash, keys: &Keys) -> OwnedRow {
        let leaf = StandIn::Erased { index: self.index, hash }.sign(&keys.signer).into_bytes();
        let labels = Labels { id: b"", caller: b"", session: b"", is_remote: false };
        let seal = keys.seal_record(self.index, &leaf_hash(&leaf), labels);
        Row { index: self.index, labels, leaf: &leaf, nodes: self.nodes, seal: &seal }.into()
    }
}

/// The first rows in a range, as many as can be held or rewritten at once.
pub fn page(store: &dyn AuditStore, indexes: Range<u64>) -> Stored<Vec<OwnedRow>> {
    let (mut rows, mut bytes) = (Vec::new(), 0);
    store.read(indexes, &mut |row| {
        rows.push(row.into());
        bytes += row.leaf.len();
        if rows.len() < PAGE_ROWS && bytes < PAGE_BYTES { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    })?;
    Ok(rows)
}

pub fn shown_id(id: &[u8]) -> String {
    String::from_utf8_lossy(id).chars().take(64).collect()
}
