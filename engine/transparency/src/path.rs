//! The hashes that make up a proof (RFC 6962, sections 2.1.1 and 2.1.2).

use std::ops::Range;

use crate::tree::node_hash;
use crate::{Frontier, Hash, Node, TreeHead};

/// A way down from the root towards one leaf.
struct Descent {
    /// Where it stopped.
    subtree: Range<u64>,
    /// What it passed by, from the bottom up.
    siblings: Vec<Range<u64>>,
}

impl Descent {
    fn new(leaf: u64, size: u64, arrived: impl Fn(&Range<u64>) -> bool) -> Self {
        let (mut subtree, mut siblings) = (0..size, Vec::new());
        while subtree.end - subtree.start > 1 && !arrived(&subtree) {
            let middle = subtree.start + (1 << (subtree.end - subtree.start - 1).ilog2());
            let (left, right) = (subtree.start..middle, middle..subtree.end);
            let (taken, passed) = if leaf < middle { (left, right) } else { (right, left) };
            subtree = taken;
            siblings.push(passed);
        }
        siblings.reverse();
        Self { subtree, siblings }
    }

    fn to_leaf(index: u64, size: u64) -> Self {
        Self::new(index, size, |_| false)
    }

    fn to_end_of(old_size: u64, size: u64) -> Self {
        Self::new(old_size - 1, size, |subtree| subtree.end == old_size)
    }

    /// From the subtree's hash: the root of the tree that ends with it, and the root of the whole.
    fn climb(&self, subtree: Hash, path: &[Hash]) -> Option<(Hash, Hash)> {
        let step = |(prefix, whole), (sibling, hash): (&Range<u64>, &Hash)| match sibling.start < self.subtree.start {
            true => (node_hash(hash, &prefix), node_hash(hash, &whole)),
            false => (prefix, node_hash(&whole, hash)),
        };
        (path.len() == self.siblings.len()).then(|| self.siblings.iter().zip(path).fold((subtree, subtree), step))
    }
}

fn hashes<E>(subtrees: Vec<Range<u64>>, mut stored: impl FnMut(Node) -> Result<Hash, E>) -> Result<Vec<Hash>, E> {
    subtrees.into_iter().map(|leaves| Ok(Frontier::of_subtree(leaves, &mut stored)?.head().root)).collect()
}

pub fn inclusion<E>(index: u64, size: u64, stored: impl FnMut(Node) -> Result<Hash, E>) -> Result<Vec<Hash>, E> {
    hashes(Descent::to_leaf(index, size).siblings, stored)
}

pub fn shows_inclusion(path: &[Hash], index: u64, leaf_hash: Hash, head: TreeHead) -> bool {
    index < head.size
        && Descent::to_leaf(index, head.size).climb(leaf_hash, path).is_some_and(|(_, root)| root == head.root)
}

pub fn consistency<E>(old_size: u64, size: u64, stored: impl FnMut(Node) -> Result<Hash, E>) -> Result<Vec<Hash>, E> {
    if old_size == 0 {
        return Ok(Vec::new());
    }
    let Descent { subtree, mut siblings } = Descent::to_end_of(old_size, size);
    // Otherwise it is the whole old tree, whose root the verifier has.
    if subtree.start > 0 {
        siblings.insert(0, subtree);
    }
    hashes(siblings, stored)
}

/// The [`last_leaf`](Node::last_leaf) of each node that a consistency proof from `old_size` may need, however the tree
/// grows, apart from those at its growing edge. A leaf may come more than once.
pub fn leaves_for_consistency(old_size: u64) -> impl Iterator<Item = u64> {
    let ends = move |level: u32| [Some(old_size >> level << level), old_size.checked_next_multiple_of(1 << level)];
    (0..u64::BITS).flat_map(ends).filter_map(|end| end?.checked_sub(1))
}

impl TreeHead {
    /// Whether the stored nodes show that this tree begins with `earlier`. They need not be trusted.
    pub fn extends<E>(self, earlier: Self, stored: impl FnMut(Node) -> Result<Hash, E>) -> Result<bool, E> {
        Ok(earlier.size <= self.size
            && shows_consistency(&consistency(earlier.size, self.size, stored)?, earlier, self))
    }
}

pub fn shows_consistency(path: &[Hash], old: TreeHead, new: TreeHead) -> bool {
    if old.size == 0 {
        return path.is_empty() && old == Frontier::default().head() && (new.size > 0 || new == old);
    }
    let descent = Descent::to_end_of(old.size, new.size);
    let start = if descent.subtree.start == 0 { Some((&old.root, path)) } else { path.split_first() };
    old.size <= new.size && start.and_then(|(hash, path)| descent.climb(*hash, path)) == Some((old.root, new.root))
}
