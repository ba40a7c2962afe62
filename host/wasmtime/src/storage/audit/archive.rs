//! A log in use: one thread appends and signs, and a few read.

use std::sync::Arc;

use safety_stack_transparency::{Checkpoint, ConsistencyProof, InclusionProof, PublicKey};
use tokio::sync::Semaphore;

use super::ledger::Batch;
use super::{AppendError, AuditError, Ledger, RunPage, RunQuery, remote};
use crate::storage::writer::GroupCommit;
use crate::{Started, StorageError};

const MAX_READERS: usize = 2;

type Open = dyn Fn() -> Result<Ledger, AuditError> + Send + Sync;

/// Reads, proves and adds to a running log without blocking. It reaches every caller's records.
#[derive(Clone)]
pub struct Archive(Arc<Shared>);

struct Shared {
    /// A checkpoint writes too. Made elsewhere, it would contend with the appends for the store's lock.
    writer: GroupCommit<Work, Done>,
    open: Arc<Open>,
    readers: Arc<Semaphore>,
}

enum Work {
    Append(Batch),
    Sign,
}

enum Done {
    Appended(Result<usize, AppendError>),
    Signed(Result<Checkpoint, AuditError>),
}

impl Archive {
    /// `kept` saves opening the log for the first append. `describe` words a failure for the operator.
    pub(super) fn new(
        open: Arc<Open>,
        mut kept: Option<Ledger>,
        describe: impl Fn(AuditError) -> StorageError + Send + 'static,
    ) -> Self {
        let reopen = open.clone();
        let writer = GroupCommit::new("audit-writer", move |group: Vec<Work>| {
            let describe = |error| describe(error).to_string();
            // After a failure the log is opened afresh, since the operator may have put it right.
            let ledger = kept.take().map_or_else(&*reopen, Ok).map_err(describe)?;
            let done = commit(&ledger, &group).map_err(describe)?;
            kept = (!done.iter().any(|done| matches!(done, Done::Signed(Err(_))))).then_some(ledger);
            Ok(done)
        });
        Self(Arc::new(Shared { writer, open, readers: Arc::new(Semaphore::new(MAX_READERS)) }))
    }

    /// Queues the batch now. The future gives how many of its leaves were new, once all are durable.
    pub(super) fn append(&self, batch: Batch) -> Started<Result<usize, AppendError>> {
        let done = self.0.writer.submit(Work::Append(batch));
        Box::pin(async move {
            match done.await.map_err(AppendError::Unavailable)? {
                Done::Appended(outcome) => outcome,
                Done::Signed(_) => Err(AppendError::Unavailable(WRONG_OUTCOME.into())),
            }
        })
    }

    /// Appends the records that another host wrote, one on each line: all of them durably, or none.
    ///
    /// Gives how many were new. A record that the log already holds, byte for byte, is not added again.
    pub async fn append_remote(&self, caller: &str, lines: &[u8]) -> Result<usize, AppendError> {
        self.append(Batch { caller: caller.into(), leaves: remote::leaves(lines)?, is_remote: true }).await
    }

    /// Whether any record is of the evaluation that this id belongs to.
    pub(crate) async fn holds(&self, id: &str) -> Result<bool, AuditError> {
        let stem = super::labels::stem(id).to_owned();
        self.read(move |ledger| Ok(ledger.store.index_of_stem(&stem)?.is_some())).await
    }

    /// The key that verifies checkpoints and proofs.
    pub async fn public_key(&self) -> Result<PublicKey, AuditError> {
        self.read(|ledger| Ok(ledger.public_key().clone())).await
    }

    /// Signs the log as it stands. Those who ask at once share one signature.
    pub async fn checkpoint(&self) -> Result<Checkpoint, AuditError> {
        match self.0.writer.submit(Work::Sign).await.map_err(AuditError::Unavailable)? {
            Done::Signed(outcome) => outcome,
            Done::Appended(_) => Err(AuditError::Unavailable(WRONG_OUTCOME.into())),
        }
    }

    /// Proves that the log holds the record with this id, which must be `owner`'s if one is given.
    pub async fn prove_id(&self, owner: Option<&str>, id: &str) -> Result<InclusionProof, AuditError> {
        let (owner, id) = (owner.map(String::from), id.to_owned());
        let find = move |ledger: &Ledger| match owner {
            Some(owner) => ledger.index_of_own(&owner, &id),
            None => Ok(ledger.store.index_of(&id)?),
        };
        let index = self.read(find).await?;
        let index = index.ok_or_else(|| AuditError::NoSuchRecord("with this id".into()))?;
        let checkpoint = self.checkpoint().await?;
        self.read(move |ledger| ledger.prove_in(checkpoint, index)).await
    }

    /// Proves that the log has only grown since `earlier`.
    pub async fn prove_consistency(&self, earlier: Checkpoint) -> Result<ConsistencyProof, AuditError> {
        let checkpoint = self.checkpoint().await?;
        self.read(move |ledger| ledger.prove_growth(&earlier, checkpoint)).await
    }

    /// A page of `caller`'s records of one run. Its cost does not grow with the rest of the log.
    pub async fn run(&self, caller: &str, query: RunQuery) -> Result<RunPage, AuditError> {
        let caller = caller.to_owned();
        self.read(move |ledger| ledger.run(&caller, &query)).await
    }

    async fn read<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Ledger) -> Result<T, AuditError> + Send + 'static,
    ) -> Result<T, AuditError> {
        let (turn, open) = (self.0.readers.clone().acquire_owned().await, self.0.open.clone());
        let reader = tokio::task::spawn_blocking(move || {
            let _turn = turn;
            work(&open()?)
        });
        reader.await.map_err(|_| AuditError::Unavailable("its reader has stopped".into()))?
    }
}

const WRONG_OUTCOME: &str = "its writer gave the wrong kind of outcome";

fn commit(ledger: &Ledger, group: &[Work]) -> Result<Vec<Done>, AuditError> {
    let batches = group.iter().filter_map(|work| if let Work::Append(batch) = work { Some(batch) } else { None });
    let batches = Vec::from_iter(batches);
    let mut appended = if batches.is_empty() { Vec::new() } else { ledger.append(&batches)? }.into_iter();
    // The records are durable by now, so a failure to sign must not fail them.
    let mut signed = None;
    let done = group.iter().filter_map(|work| match work {
        Work::Append(_) => appended.next().map(Done::Appended),
        Work::Sign => Some(Done::Signed(signed.get_or_insert_with(|| ledger.checkpoint()).clone())),
    });
    Ok(done.collect())
}
