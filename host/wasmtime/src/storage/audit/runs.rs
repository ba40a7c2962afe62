//! Finds one caller's records of one run.

use safety_stack_transparency::{Checkpoint, Hash, leaf_hash};

use super::{AuditError, Ledger};

/// A page ends with the record that passes this size.
const PAGE_BYTES: usize = 4 << 20;

/// Which of a caller's records are wanted.
#[derive(Clone, Debug, Default)]
pub struct RunQuery {
    /// The session, as [`Stack::recorded_session`](crate::Stack::recorded_session) gives it.
    pub session: String,
    /// The id of a record that comes before those of the session.
    pub opened_by: Option<String>,
    /// Keeps only the run's record with this id.
    pub only: Option<String>,
    /// How many records to skip.
    pub offset: u32,
    /// The most records to give.
    pub limit: u32,
}

/// Some of a run's records, oldest first.
#[derive(Clone, Debug, Default)]
pub struct RunPage {
    /// They may be fewer than the limit, if they are large.
    pub records: Vec<RunRecord>,
    /// Whether the run goes on after them.
    pub has_more: bool,
    /// Whether each is as it was written, in the tree under the log's head. A removed record goes unnoticed.
    pub is_verified: bool,
}

/// One record of a run.
#[derive(Clone, Debug)]
pub struct RunRecord {
    /// Its exact bytes.
    pub leaf: Vec<u8>,
    /// Their leaf hash.
    pub hash: Hash,
    /// Whether another host wrote it.
    pub is_remote: bool,
}

impl Ledger {
    pub(super) fn run(&self, caller: &str, query: &RunQuery) -> Result<RunPage, AuditError> {
        let indexes = self.indexes_of_run(caller, query)?;
        // Read after the indexes, so that it covers them. It is never given out, so it need not be durable.
        let checkpoint = unless_tampered(self.head())?.map(|head| Checkpoint::sign(head, &self.signer));
        let (mut page, mut bytes) = (RunPage { is_verified: checkpoint.is_some(), ..RunPage::default() }, 0);
        for index in indexes {
            if page.records.len() == query.limit as usize || bytes > PAGE_BYTES {
                page.has_more = true;
                break;
            }
            if let Some(checkpoint) = checkpoint.as_ref().filter(|_| page.is_verified) {
                page.is_verified = unless_tampered(self.prove_in(checkpoint.clone(), index))?.is_some();
            }
            let (leaf, is_remote) = self.with_row(index, |row| (row.leaf.to_vec(), row.labels.is_remote))?;
            bytes += leaf.len();
            page.records.push(RunRecord { hash: leaf_hash(&leaf), leaf, is_remote });
        }
        Ok(page)
    }

    /// One more than the limit, if there are as many.
    fn indexes_of_run(&self, caller: &str, query: &RunQuery) -> Result<Vec<u64>, AuditError> {
        let RunQuery { session, opened_by, only, offset, limit } = query;
        let in_session = |index| self.with_row(index, |row| row.labels.session == session.as_bytes());
        let own = |id: &Option<String>| id.as_ref().map_or(Ok(None), |id| self.index_of_own(caller, id));
        let single = match own(if only.is_some() { only } else { opened_by })? {
            Some(index) if only.is_none() => (!in_session(index)?).then_some(index),
            Some(index) => (only == opened_by || in_session(index)?).then_some(index),
            None => None,
        };
        let mut indexes = Vec::from_iter(single.filter(|_| *offset == 0));
        if only.is_none() {
            let skipped = offset.saturating_sub(single.is_some().into());
            indexes.extend(self.store.indexes_in_session(caller, session, skipped, limit.saturating_add(1))?);
        }
        Ok(indexes)
    }

    /// To `caller`, another caller's record is like one that does not exist.
    pub(super) fn index_of_own(&self, caller: &str, id: &str) -> Result<Option<u64>, AuditError> {
        let Some(index) = self.store.index_of(id)? else { return Ok(None) };
        Ok(self.with_row(index, |row| row.labels.caller == caller.as_bytes())?.then_some(index))
    }
}

fn unless_tampered<T>(outcome: Result<T, AuditError>) -> Result<Option<T>, AuditError> {
    match outcome {
        Err(AuditError::Tampered(_) | AuditError::NoSuchRecord(_)) => Ok(None),
        outcome => outcome.map(Some),
    }
}
