//! Extends and signs the log, whichever store holds it.

use std::ops::ControlFlow;

use safety_stack_transparency::{Checkpoint, Frontier, Hash, Node, PublicKey, Signer, TreeHead, leaf_hash};

use super::anchor::Anchor;
use super::keys::{LogKey, Purpose};
use super::labels::Heading;
use super::store::{Access, AuditStore, Row, transaction};
use super::{AppendError, AuditError, Tampering};

/// Leaves that are appended together or not at all.
pub(super) struct Batch {
    pub caller: String,
    pub leaves: Vec<Vec<u8>>,
    /// Whether another host wrote them.
    pub is_remote: bool,
}

/// An audit log with its key: it signs checkpoints, makes proofs and verifies. Its methods block.
///
/// It only ever extends or signs a head that it sealed itself. So no use of it hides an earlier change.
pub struct Ledger {
    pub(super) store: Box<dyn AuditStore>,
    pub(super) anchor: Anchor,
    pub(super) key: LogKey,
    pub(super) signer: Signer,
}

impl Ledger {
    /// The key that verifies its checkpoints and proofs.
    pub fn public_key(&self) -> &PublicKey {
        self.signer.public_key()
    }

    /// Signs the log as it was written. Older records are not read: [`verify`](Self::verify) does that.
    pub fn checkpoint(&self) -> Result<Checkpoint, AuditError> {
        // A killed writer can leave a commit that is visible but not yet durable. This write syncs it.
        let head = transaction(&*self.store, Access::Write, || {
            let head = self.frontier(self.anchor.head()?)?.head();
            Ok::<_, AuditError>(self.store.add_checkpoint(head).map(|()| head)?)
        })?;
        self.anchor.advance(head)?;
        self.anchor.sync()?;
        Ok(Checkpoint::sign(head, &self.signer))
    }

    pub(super) fn head(&self) -> Result<TreeHead, AuditError> {
        let anchored = self.anchor.head()?;
        transaction(&*self.store, Access::Read, || Ok(self.frontier(anchored)?.head()))
    }

    /// Appends the batches in one durable commit, and gives how many leaves each added or why it was refused.
    pub(super) fn append(&self, batches: &[&Batch]) -> Result<Vec<Result<usize, AppendError>>, AuditError> {
        let mut outcomes = Vec::with_capacity(batches.len());
        let head = transaction(&*self.store, Access::Write, || {
            let mut frontier = self.frontier(self.anchor.head()?)?;
            let mut nodes = Vec::new();
            for Batch { caller, leaves, is_remote } in batches {
                let admitted = if *is_remote { self.admit(caller, leaves)? } else { Ok(leaves.iter().collect()) };
                for leaf in admitted.iter().flatten() {
                    let (index, hash, heading) = (frontier.size(), leaf_hash(leaf), Heading::of(leaf));
                    nodes.clear();
                    frontier.push(hash, |node| nodes.extend_from_slice(node));
                    let labels = heading.labels(caller, *is_remote);
                    let seal = self.key.seal_record(index, &hash, labels);
                    self.store.append(Row { index, labels, leaf, nodes: &nodes, seal: &seal })?;
                }
                outcomes.push(admitted.map(|leaves| leaves.len()));
            }
            let head = frontier.head();
            self.store.set_head(&self.key.seal_head(Purpose::Head, head))?;
            Ok::<_, AuditError>(head)
        })?;
        // The records are durable whatever happens here, and a lasting fault stops the next append.
        let _ = self.anchor.advance(head);
        Ok(outcomes)
    }

    /// Looks at a row that must exist.
    pub(super) fn with_row<T>(&self, index: u64, look: impl Fn(Row<'_>) -> T) -> Result<T, AuditError> {
        let mut seen = None;
        self.store.read(index..index + 1, &mut |row| {
            seen = Some(look(row));
            ControlFlow::Break(())
        })?;
        Ok(seen.ok_or(Tampering::Removed { index })?)
    }

    /// The end of the stored tree, if it is the one that was sealed and nothing was cut from it.
    fn frontier(&self, anchored: TreeHead) -> Result<Frontier, AuditError> {
        let (head, end) = (self.key.open_head(Purpose::Head, &self.store.head()?), self.store.end()?);
        let head = check_end(head, anchored, end)?;
        let frontier = Frontier::load(end, |node| self.node(node))?;
        if frontier.head() != head {
            return Err(Tampering::Tree.into());
        }
        if anchored != head {
            self.check_prefix(anchored, end)?;
        }
        Ok(frontier)
    }

    /// Checks that the stored tree, of `size` records, once had this head.
    pub(super) fn check_prefix(&self, earlier: TreeHead, size: u64) -> Result<(), AuditError> {
        if earlier.size > size {
            return Err(Tampering::CutOff { index: size, size: earlier.size }.into());
        }
        let is_prefix = Frontier::load(earlier.size, |node| self.node(node))?.head() == earlier;
        if is_prefix { Ok(()) } else { Err(Tampering::Rewritten { size: earlier.size }.into()) }
    }

    pub(super) fn node(&self, node: Node) -> Result<Hash, AuditError> {
        let nodes = self.store.nodes(node.last_leaf)?;
        let index = node.last_leaf;
        let missing = if nodes.is_empty() { Tampering::Removed { index } } else { Tampering::Hashes { index } };
        Ok(*nodes.as_chunks().0.get(node.level as usize).ok_or(missing)?)
    }
}

/// Gives the sealed head, if the rows end where it and the anchor say.
pub(super) fn check_end(sealed: Option<TreeHead>, anchored: TreeHead, end: u64) -> Result<TreeHead, Tampering> {
    let size = anchored.size.max(sealed.map_or(0, |head| head.size));
    if end < size {
        return Err(Tampering::CutOff { index: end, size });
    }
    sealed.filter(|head| head.size == end).ok_or(Tampering::Head)
}
