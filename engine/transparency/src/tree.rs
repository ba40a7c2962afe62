//! The tree's hashes (RFC 6962, section 2.1).

use std::ops::Range;

use sha2::{Digest, Sha256};

/// A SHA-256 digest.
pub type Hash = [u8; 32];

/// The hash of a record's exact bytes.
pub fn leaf_hash(leaf: &[u8]) -> Hash {
    Sha256::new().chain_update([0]).chain_update(leaf).finalize().into()
}

pub(crate) fn node_hash(left: &Hash, right: &Hash) -> Hash {
    Sha256::new().chain_update([1]).chain_update(left).chain_update(right).finalize().into()
}

/// Identifies a log's whole content at one moment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TreeHead {
    /// The number of records.
    pub size: u64,
    /// The hash of them all.
    pub root: Hash,
}

/// A complete subtree, whose hash never changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Node {
    /// The index of the leaf that completed it.
    pub last_leaf: u64,
    /// It has two to this power leaves.
    pub level: u32,
}

/// All that is needed to extend a tree: at most 64 hashes.
#[derive(Clone, Debug, Default)]
pub struct Frontier {
    size: u64,
    /// The largest complete subtrees, from the left.
    peaks: Vec<Hash>,
}

impl Frontier {
    /// The frontier of a stored tree's first `size` leaves.
    pub fn load<E>(size: u64, stored: impl FnMut(Node) -> Result<Hash, E>) -> Result<Self, E> {
        Self::of_subtree(0..size, stored)
    }

    pub(crate) fn of_subtree<E>(
        leaves: Range<u64>,
        mut stored: impl FnMut(Node) -> Result<Hash, E>,
    ) -> Result<Self, E> {
        let (mut start, mut peaks) = (leaves.start, Vec::new());
        while start < leaves.end {
            let level = (leaves.end - start).ilog2();
            start += 1 << level;
            peaks.push(stored(Node { last_leaf: start - 1, level })?);
        }
        Ok(Self { size: leaves.end - leaves.start, peaks })
    }

    pub(crate) fn of_peaks(size: u64, peaks: &[u8]) -> Option<Self> {
        let (peaks, []) = peaks.as_chunks() else { return None };
        (peaks.len() == size.count_ones() as usize).then(|| Self { size, peaks: peaks.to_vec() })
    }

    pub(crate) fn peaks(&self) -> &[Hash] {
        &self.peaks
    }

    /// Adds a leaf, and gives `completed` the hash of each [`Node`] that it completes, from level 0 up.
    pub fn push(&mut self, leaf_hash: Hash, mut completed: impl FnMut(&Hash)) {
        let mut hash = leaf_hash;
        completed(&hash);
        let merged = self.peaks.len() - self.size.trailing_ones() as usize;
        for left in self.peaks.drain(merged..).rev() {
            hash = node_hash(&left, &hash);
            completed(&hash);
        }
        self.peaks.push(hash);
        self.size += 1;
    }

    /// The number of leaves.
    pub fn size(&self) -> u64 {
        self.size
    }

    /// The tree's size and root.
    pub fn head(&self) -> TreeHead {
        let root = self.peaks.iter().rev().copied().reduce(|right, left| node_hash(&left, &right));
        TreeHead { size: self.size, root: root.unwrap_or_else(|| Sha256::digest([]).into()) }
    }
}
