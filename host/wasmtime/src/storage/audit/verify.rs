//! Reads the whole log, and names the first thing that is not as it was written.

use std::ops::ControlFlow;

use safety_stack_transparency::{Checkpoint, Frontier, TreeHead, leaf_hash};

use super::keys::Purpose;
use super::labels::Labels;
use super::ledger::check_end;
use super::store::{Access, Row, transaction};
use super::{AuditError, Ledger, Tampering};

/// The row that was read where another record was due.
struct Suspect {
    index: u64,
    id: Vec<u8>,
    caller: Vec<u8>,
    session: Vec<u8>,
    is_remote: bool,
    seal: Vec<u8>,
    /// Where it was written, if it is intact.
    written_at: Option<u64>,
}

impl Suspect {
    fn new(row: Row<'_>, written_at: Option<u64>) -> Self {
        let Labels { id, caller, session, is_remote } = row.labels;
        let [id, caller, session, seal] = [id, caller, session, row.seal].map(Vec::from);
        Self { index: row.index, id, caller, session, is_remote, seal, written_at }
    }

    fn labels(&self) -> Labels<'_> {
        Labels { id: &self.id, caller: &self.caller, session: &self.session, is_remote: self.is_remote }
    }
}

impl Ledger {
    /// Checks every record, in constant memory, and that the log begins as `earlier` says. Writers may go on.
    pub fn verify(&self, earlier: Option<&Checkpoint>) -> Result<TreeHead, AuditError> {
        let anchored = self.anchor.head();
        let (sealed, end) = transaction(&*self.store, Access::Read, || {
            Ok::<_, AuditError>((self.key.open_head(Purpose::Head, &self.store.head()?), self.store.end()?))
        })?;
        // With the wrong key every record would look edited.
        if sealed.is_none() && anchored.is_err() {
            return Err(Tampering::Head.into());
        }
        let head = self.check_records(end, sealed)?;
        let anchored = anchored?;
        if check_end(sealed, anchored, end)? != head {
            return Err(Tampering::Rewritten { size: end }.into());
        }
        // Every stored node has now been checked.
        for earlier in earlier.map(Checkpoint::head).into_iter().chain([anchored]) {
            self.check_prefix(earlier, end)?;
        }
        self.check_own_checkpoints(end).map(|()| head)
    }

    fn check_records(&self, end: u64, sealed: Option<TreeHead>) -> Result<TreeHead, AuditError> {
        let (mut frontier, mut nodes) = (Frontier::default(), Vec::new());
        let (mut suspect, mut changed_hashes) = (None, None);
        self.store.read(0..end, &mut |row| {
            let (index, hash) = (frontier.size(), leaf_hash(row.leaf));
            let written_at = self.key.open_record(row.seal, &hash, row.labels);
            if row.index != index || written_at != Some(index) {
                suspect = Some(Suspect::new(row, written_at));
                return ControlFlow::Break(());
            }
            nodes.clear();
            frontier.push(hash, |node| nodes.extend_from_slice(node));
            if nodes != row.nodes {
                changed_hashes.get_or_insert(index);
            }
            ControlFlow::Continue(())
        })?;
        let index = frontier.size();
        Err(match (suspect, changed_hashes) {
            (Some(suspect), _) if sealed.is_some_and(|head| index >= head.size) => {
                Tampering::Added { index: suspect.index, id: text(&suspect.id) }
            }
            (Some(suspect), _) => self.what_became_of(index, &suspect, end)?,
            (None, Some(index)) => Tampering::Hashes { index },
            (None, None) => return Ok(frontier.head()),
        }
        .into())
    }

    /// Searches the rest of the log for the record that was written at `index`.
    fn what_became_of(&self, index: u64, suspect: &Suspect, end: u64) -> Result<Tampering, AuditError> {
        // It may have moved with its seal and labels, or left them behind.
        let moved_id = |row: Row<'_>| {
            let hash = leaf_hash(row.leaf);
            let seals = [(row.seal, row.labels), (&suspect.seal, suspect.labels()), (&suspect.seal, row.labels)];
            seals
                .into_iter()
                .find(|(seal, labels)| self.key.open_record(seal, &hash, *labels) == Some(index))
                .map(|it| text(it.1.id))
        };
        let mut moved = None;
        self.store.read(index + 1..end, &mut |row| {
            moved = moved_id(row).map(|id| Tampering::Reordered { index, id, found_at: row.index });
            if moved.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })?;
        Ok(moved.unwrap_or_else(|| match suspect.index != index || suspect.written_at > Some(index) {
            true => Tampering::Removed { index },
            false => Tampering::Edited { index, id: text(&suspect.id) },
        }))
    }

    fn check_own_checkpoints(&self, end: u64) -> Result<(), AuditError> {
        let mut from = 0;
        // Larger ones may have been signed since the records were read.
        while let Some(signed) = self.store.checkpoint_from(from)?.filter(|signed| signed.size <= end) {
            self.check_prefix(signed, end)?;
            from = signed.size + 1;
        }
        Ok(())
    }
}

fn text(id: &[u8]) -> String {
    String::from_utf8_lossy(id).chars().take(64).collect()
}
