//! Reads the whole log, and names the first thing that is not as it was written.

use std::ops::ControlFlow;

use safety_stack_transparency::{Checkpoint, Frontier, StandIn, TreeHead, leaf_hash};

use super::keys::{Head, Keys, Purpose};
use super::ledger::check_end;
use super::retention::DROPPED;
use super::rows::{OwnedRow, shown_id};
use super::store::{Row, tip};
use super::{AuditError, Ledger, Tampering};

/// A log that is as it was written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Verified {
    /// How many records it has ever taken.
    pub size: u64,
    /// How many of the oldest were dropped by retention.
    pub dropped: u64,
    /// How many of the others were erased.
    pub erased: u64,
    /// Whether a rotation is unfinished, so that the earlier secret's seals still count.
    pub is_rotating: bool,
}

impl Ledger {
    /// Checks every record, in constant memory, and that the log begins as `earlier` says. Writers may go on.
    pub fn verify(&self, earlier: Option<&Checkpoint>) -> Result<Verified, AuditError> {
        self.despite_upkeep(|| self.verify_once(earlier))
    }

    fn verify_once(&self, earlier: Option<&Checkpoint>) -> Result<Verified, AuditError> {
        let (anchored, keys, tip) = (self.anchored(), self.keys()?, tip(&*self.store)?);
        let sealed = keys.open_head(Purpose::Head, &tip.head);
        // With the wrong key every record would look edited, and with no head every dropped one removed.
        if sealed.is_none() && (anchored.is_err() || !self.store.value(DROPPED)?.is_empty()) {
            return Err(Tampering::Head.into());
        }
        let start = self.start(&keys, sealed.map_or(0, |head| head.first))?;
        let (tree, erased) = self.check_records(&keys, start, tip.end, sealed)?;
        let anchored = anchored?;
        let head = check_end(sealed, anchored, tip.end)?;
        if head.tree != tree {
            return Err(Tampering::Rewritten { size: tip.end }.into());
        }
        // The nodes of every remaining record, and of the start, have now been checked.
        let anchored = Some(anchored).filter(|anchored| anchored.size >= head.first);
        for earlier in earlier.map(Checkpoint::head).into_iter().chain(anchored) {
            self.check_earlier(earlier, head)?;
        }
        self.check_own_checkpoints(head)?;
        Ok(Verified { size: tree.size, dropped: head.first, erased, is_rotating: keys.is_rotating() })
    }

    /// The tree before the first remaining record, on which the kept nodes and the exports' stand-in must agree.
    pub(super) fn start(&self, keys: &Keys, first: u64) -> Result<Frontier, AuditError> {
        let kept = self.frontier_at(first)?;
        match StandIn::open(&self.store.value(DROPPED)?, &keys.history) {
            Ok(Some(StandIn::Dropped(signed))) if signed.head() == kept.head() => Ok(kept),
            Ok(None) if first == 0 => Ok(kept),
            _ => Err(Tampering::Dropped { first }.into()),
        }
    }

    /// Gives the tree that the records make, and how many are erased.
    fn check_records(
        &self,
        keys: &Keys,
        mut frontier: Frontier,
        end: u64,
        sealed: Option<Head>,
    ) -> Result<(TreeHead, u64), AuditError> {
        let (mut nodes, mut erased, mut suspect, mut changed_hashes) = (Vec::new(), 0, None, None);
        self.store.read(frontier.size()..end, &mut |row| {
            let Some(hash) = row.checked_hash(keys).ok().filter(|_| row.index == frontier.size()) else {
                suspect = Some(OwnedRow::from(row));
                return ControlFlow::Break(());
            };
            erased += u64::from(row.erased_hash().is_some());
            nodes.clear();
            frontier.push(hash, |node| nodes.extend_from_slice(node));
            if nodes != row.nodes {
                changed_hashes.get_or_insert(row.index);
            }
            ControlFlow::Continue(())
        })?;
        let index = frontier.size();
        Err(match (suspect.as_ref().map(OwnedRow::row), changed_hashes) {
            (Some(suspect), _) if sealed.is_some_and(|head| index >= head.tree.size) => {
                Tampering::Added { index: suspect.index, id: shown_id(suspect.labels.id) }
            }
            (Some(suspect), _) => self.what_became_of(keys, index, suspect, end)?,
            (None, Some(index)) => Tampering::Hashes { index },
            (None, None) => return Ok((frontier.head(), erased)),
        }
        .into())
    }

    /// Searches the rest of the log for the record that was written at `index`, where `suspect` was read instead.
    fn what_became_of(&self, keys: &Keys, index: u64, suspect: Row<'_>, end: u64) -> Result<Tampering, AuditError> {
        // It may have moved with its seal and labels, or left them behind.
        let moved_id = |row: Row<'_>| {
            let hash = leaf_hash(row.leaf);
            let seals = [(row.seal, row.labels), (suspect.seal, suspect.labels), (suspect.seal, row.labels)];
            seals
                .into_iter()
                .find(|(seal, labels)| keys.open_record(seal, &hash, *labels) == Some(index))
                .map(|it| shown_id(it.1.id))
        };
        let mut moved = None;
        self.store.read(index + 1..end, &mut |row| {
            moved = moved_id(row).map(|id| Tampering::Reordered { index, id, found_at: row.index });
            if moved.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })?;
        let written_at = keys.open_record(suspect.seal, &leaf_hash(suspect.leaf), suspect.labels);
        Ok(moved.unwrap_or_else(|| match suspect.index != index || written_at > Some(index) {
            true => Tampering::Removed { index },
            false => Tampering::Edited { index, id: shown_id(suspect.labels.id) },
        }))
    }

    fn check_own_checkpoints(&self, head: Head) -> Result<(), AuditError> {
        let mut from = 0;
        // Larger ones may have been signed since the records were read.
        while let Some(signed) = self.store.checkpoint_from(from)?.filter(|signed| signed.size <= head.tree.size) {
            self.check_earlier(signed, head)?;
            from = signed.size + 1;
        }
        Ok(())
    }

    fn check_earlier(&self, earlier: TreeHead, head: Head) -> Result<(), AuditError> {
        if earlier.size >= head.first {
            return self.check_prefix(earlier, head.tree.size);
        }
        // No record vouches for the nodes that were kept, so they must lead to the head.
        let is_prefix = head.tree.extends(earlier, |node| self.node(node))?;
        if is_prefix { Ok(()) } else { Err(Tampering::Rewritten { size: earlier.size }.into()) }
    }
}
