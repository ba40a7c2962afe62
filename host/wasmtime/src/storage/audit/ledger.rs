//! Extends and signs the log, whichever store holds it.

use std::cell::RefCell;
use std::ops::ControlFlow;
use std::sync::Arc;

use safety_stack_transparency::{Checkpoint, Frontier, Hash, KeyHistory, Node, TreeHead, leaf_hash};
use serde_json::{Value, json};
use uuid::Uuid;

use super::custody::Custody;
use super::keys::{Head, Keys, Purpose};
use super::labels::Heading;
use super::remote::TakenIds;
use super::rows::OwnedRow;
use super::store::{Access, AuditStore, Row, Tip, tip, transaction};
use super::{AppendError, AuditError, Tampering};
use crate::clock::now;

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
    pub(super) custody: Box<dyn Custody>,
    pub(super) keys: RefCell<Arc<Keys>>,
    /// The end of the tree after this ledger's last commit.
    pub(super) written: RefCell<Option<Frontier>>,
}

/// What one transaction adds to the log.
pub(super) struct Extension {
    pub keys: Arc<Keys>,
    pub frontier: Frontier,
    /// As in [`Head`].
    pub first: u64,
    rows: Vec<OwnedRow>,
}

impl Extension {
    fn add(&mut self, caller: &str, is_remote: bool, leaf: &[u8]) -> Row<'_> {
        let (index, hash, heading, mut nodes) = (self.frontier.size(), leaf_hash(leaf), Heading::of(leaf), Vec::new());
        self.frontier.push(hash, |node| nodes.extend_from_slice(node));
        let labels = heading.labels(caller, is_remote);
        let seal = self.keys.seal_record(index, &hash, labels);
        self.rows.push_mut(Row { index, labels, leaf, nodes: &nodes, seal: &seal }.into()).row()
    }

    /// Adds a record of the log's own: these members, with an id and the time.
    pub fn record(&mut self, mut members: Value) {
        if let Some(members) = members.as_object_mut() {
            members.extend([("id".into(), json!(Uuid::now_v7().to_string())), ("timestamp".into(), json!(now()))]);
        }
        self.add("", false, members.to_string().as_bytes());
    }
}

impl Ledger {
    /// The keys that verify its checkpoints and proofs.
    pub fn public_keys(&self) -> Result<KeyHistory, AuditError> {
        Ok(self.keys()?.history.clone())
    }

    /// Signs the log as it was written. Older records are not read: [`verify`](Self::verify) does that.
    pub fn checkpoint(&self) -> Result<Checkpoint, AuditError> {
        // A killed writer can leave a commit that is visible but not yet durable. This write syncs it.
        let (head, keys) = transaction(&*self.store, Access::Write, |tip| {
            let keys = self.keys()?;
            let head = self.checked_end(&keys, &tip, self.anchored()?, None)?.0.head();
            self.store.add_checkpoint(head)?;
            Ok::<_, AuditError>((head, keys))
        })?;
        self.advance_anchor(head)?;
        self.custody.sync_anchor()?;
        Ok(Checkpoint::sign(head, &keys.signer))
    }

    pub(super) fn head(&self) -> Result<Head, AuditError> {
        self.despite_upkeep(|| {
            let (anchored, keys) = (self.anchored()?, self.keys()?);
            let end = transaction(&*self.store, Access::Read, |tip| self.checked_end(&keys, &tip, anchored, None));
            end.map(|(frontier, first)| Head { tree: frontier.head(), first })
        })
    }

    /// Appends the batches in one durable commit, and gives how many leaves each added or why it was refused.
    pub(super) fn append(&self, batches: &[&Batch]) -> Result<Vec<Result<usize, AppendError>>, AuditError> {
        self.extend(|extension| {
            let mut taken = TakenIds::among(&*self.store, batches)?;
            let append = |&Batch { caller, leaves, is_remote }: &&Batch| {
                let admitted = if *is_remote { taken.admit(caller, leaves)? } else { leaves.iter().collect() };
                admitted.iter().for_each(|leaf| taken.note(extension.add(caller, *is_remote, leaf)));
                Ok(admitted.len())
            };
            Ok(batches.iter().map(append).collect())
        })
    }

    /// Runs `work` with every other writer kept out, and durably commits all that it did or nothing.
    pub(super) fn extend<T>(
        &self,
        work: impl FnOnce(&mut Extension) -> Result<T, AuditError>,
    ) -> Result<T, AuditError> {
        let (output, frontier, tree) = transaction(&*self.store, Access::Write, |tip| {
            let keys = self.keys()?;
            let (frontier, first) = self.checked_end(&keys, &tip, self.anchored()?, self.written.take())?;
            let mut extension = Extension { keys, frontier, first, rows: Vec::new() };
            let output = work(&mut extension)?;
            let Extension { keys, frontier, first, rows } = extension;
            let tree = frontier.head();
            self.store.append(&OwnedRow::rows(&rows), &keys.seal_head(Purpose::Head, Head { tree, first }))?;
            Ok::<_, AuditError>((output, frontier, tree))
        })?;
        self.written.replace(Some(frontier));
        // The records are durable whatever happens here, and a lasting fault stops the next append.
        let _ = self.advance_anchor(tree);
        Ok(output)
    }

    /// Repeats a read that found the log wrong only because a rotation or retention overtook it.
    pub(super) fn despite_upkeep<T>(&self, read: impl Fn() -> Result<T, AuditError>) -> Result<T, AuditError> {
        let moment = || Ok::<_, AuditError>((self.keys()?.stored().to_vec(), self.claimed_first()?));
        loop {
            let before = moment()?;
            match read() {
                Err(AuditError::Tampered(_)) if moment()? != before => {}
                outcome => return outcome,
            }
        }
    }

    fn claimed_first(&self) -> Result<u64, AuditError> {
        Ok(tip(&*self.store)?.first())
    }

    /// Looks at a row that must exist, unless retention has dropped it.
    pub(super) fn with_row<T>(&self, index: u64, look: impl Fn(Row<'_>) -> T) -> Result<T, AuditError> {
        let mut seen = None;
        self.store.read(index..index + 1, &mut |row| {
            seen = Some(look(row));
            ControlFlow::Break(())
        })?;
        match seen {
            Some(seen) => Ok(seen),
            None if index < self.head()?.first => Err(AuditError::dropped(index)),
            None => Err(Tampering::Removed { index }.into()),
        }
    }

    /// The end of the tree and the first index, if they are what was sealed and nothing was cut off.
    /// The stored nodes are not read if `known` is that end.
    fn checked_end(
        &self,
        keys: &Keys,
        tip: &Tip,
        anchored: TreeHead,
        known: Option<Frontier>,
    ) -> Result<(Frontier, u64), AuditError> {
        let head = check_end(keys.open_head(Purpose::Head, &tip.head), anchored, tip.end)?;
        let frontier = match known.filter(|known| known.head() == head.tree) {
            Some(known) => known,
            None => Some(self.frontier_at(tip.end)?).filter(|it| it.head() == head.tree).ok_or(Tampering::Tree)?,
        };
        // A restored anchor can be older than all that retention has left.
        if anchored != head.tree && anchored.size >= head.first {
            self.check_prefix(anchored, tip.end)?;
        }
        Ok((frontier, head.first))
    }

    /// Checks that the stored tree, of `size` records, once had this head.
    pub(super) fn check_prefix(&self, earlier: TreeHead, size: u64) -> Result<(), AuditError> {
        if earlier.size > size {
            return Err(Tampering::CutOff { index: size, size: earlier.size }.into());
        }
        let is_prefix = self.frontier_at(earlier.size)?.head() == earlier;
        if is_prefix { Ok(()) } else { Err(Tampering::Rewritten { size: earlier.size }.into()) }
    }

    pub(super) fn frontier_at(&self, size: u64) -> Result<Frontier, AuditError> {
        Frontier::load(size, |node| self.node(node))
    }

    pub(super) fn node(&self, node: Node) -> Result<Hash, AuditError> {
        let nodes = self.store.nodes(node.last_leaf)?;
        let index = node.last_leaf;
        let missing = if nodes.is_empty() { Tampering::Removed { index } } else { Tampering::Hashes { index } };
        Ok(*nodes.as_chunks().0.get(node.level as usize).ok_or(missing)?)
    }
}

impl Tip {
    /// The index below which its head says, with the seal unchecked, that records were dropped.
    pub(super) fn first(&self) -> u64 {
        Head::claimed_by(&self.head).map_or(0, |head| head.first)
    }
}

/// Gives the sealed head, if the rows end where it and the anchor say.
pub(super) fn check_end(sealed: Option<Head>, anchored: TreeHead, end: u64) -> Result<Head, Tampering> {
    let size = anchored.size.max(sealed.map_or(0, |head| head.tree.size));
    if end < size {
        return Err(Tampering::CutOff { index: end, size });
    }
    sealed.filter(|head| head.tree.size == end).ok_or(Tampering::Head)
}
