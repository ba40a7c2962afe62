//! A log in use: one thread appends and signs, and a few read.

use std::ops::ControlFlow;
use std::sync::Arc;

use safety_stack_transparency::{Checkpoint, ConsistencyProof, InclusionProof, KeyHistory};
use tokio::sync::Semaphore;

use super::ledger::Batch;
use super::runs::Search;
use super::store::Place;
use super::{AppendError, AuditError, Escalations, Ledger, Log, RunPage, RunQuery, remote};
use crate::Started;
use crate::storage::writer::GroupCommit;

const MAX_READERS: usize = 2;

/// Reads, proves and adds to a running log without blocking. It reaches every caller's records.
#[derive(Clone)]
pub struct Archive {
    shared: Arc<Shared>,
    /// The one that it reads and signs. Appends always go to this process's own.
    pub(super) log: Log,
}

struct Shared {
    /// A checkpoint writes too. Made elsewhere, it would contend with the appends for the store's lock.
    writer: GroupCommit<Work, Done>,
    own: Log,
    readers: Arc<Semaphore>,
    upkeep: Arc<Semaphore>,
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
    /// `kept` saves opening the log for the first append.
    pub(super) fn new(log: Log, mut kept: Option<Ledger>) -> Self {
        let written = log.clone();
        let writer = GroupCommit::new("audit-writer", move |group: Vec<Work>| {
            let describe = |error| written.describe(error).to_string();
            // After a failure the log is opened afresh, since the operator may have put it right.
            let ledger = kept.take().map_or_else(|| written.ledger_or_create(), Ok).map_err(describe)?;
            let done = commit(&ledger, &group).map_err(describe)?;
            kept = (!done.iter().any(|done| matches!(done, Done::Signed(Err(_))))).then_some(ledger);
            Ok(done)
        });
        let [readers, upkeep] = [MAX_READERS, 1].map(|turns| Arc::new(Semaphore::new(turns)));
        Self { shared: Arc::new(Shared { writer, own: log.clone(), readers, upkeep }), log }
    }

    /// The name of the replica whose log this is. A data directory's log has none.
    pub fn replica(&self) -> Option<&str> {
        self.log.replica()
    }

    /// Every log in its storage: a data directory's one, or each replica's.
    pub async fn all(&self) -> Result<Vec<Self>, AuditError> {
        let logs = self.in_turn(&self.shared.readers, |archive| Ok(archive.log.all()?)).await?;
        Ok(logs.into_iter().map(|log| self.of(log)).collect())
    }

    /// The replica's log that a checkpoint or a proof names, or else this one. Nothing is verified.
    pub async fn named_in(&self, note: &str) -> Result<Self, AuditError> {
        let note = note.to_owned();
        self.in_turn(&self.shared.readers, move |archive| Ok(archive.of(archive.log.named_in(&note)?))).await
    }

    pub(super) fn of(&self, log: Log) -> Self {
        Self { shared: self.shared.clone(), log }
    }

    fn is_own(&self) -> bool {
        self.log.replica() == self.shared.own.replica()
    }

    /// Queues the batch now. The future gives how many of its leaves were new, once all are durable.
    pub(super) fn append(&self, batch: Batch) -> Started<Result<usize, AppendError>> {
        let done = self.shared.writer.submit(Work::Append(batch));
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
        self.read(move |ledger| {
            let mut is_held = false;
            ledger.store.read_stems(&[&stem], &mut |_| {
                is_held = true;
                ControlFlow::Break(())
            })?;
            Ok(is_held)
        })
        .await
    }

    /// The keys that verify checkpoints and proofs.
    pub async fn public_keys(&self) -> Result<KeyHistory, AuditError> {
        self.read(Ledger::public_keys).await
    }

    /// Signs the log as it stands. Those who ask at once share one signature.
    pub async fn checkpoint(&self) -> Result<Checkpoint, AuditError> {
        if !self.is_own() {
            return self.read(Ledger::checkpoint).await;
        }
        match self.shared.writer.submit(Work::Sign).await.map_err(AuditError::Unavailable)? {
            Done::Signed(outcome) => outcome,
            Done::Appended(_) => Err(AuditError::Unavailable(WRONG_OUTCOME.into())),
        }
    }

    /// Proves the record with this id, in whichever replica's log holds it. It must be `owner`'s if one is given.
    pub async fn prove_id(&self, owner: Option<&str>, id: &str) -> Result<InclusionProof, AuditError> {
        let (owner, id, log) = (owner.map(String::from), id.to_owned(), self.log.clone());
        let place = self.read(move |ledger| Search::new(&log, ledger).place_of(owner.as_deref(), &id)).await?;
        let Place { replica, index } = place.ok_or_else(|| AuditError::NoSuchRecord("with this id".into()))?;
        let holder = self.of(self.log.beside(replica.as_deref()));
        let checkpoint = holder.checkpoint().await?;
        holder.read(move |ledger| ledger.prove_in(checkpoint, index)).await
    }

    /// Proves that the log has only grown since `earlier`.
    pub async fn prove_consistency(&self, earlier: Checkpoint) -> Result<ConsistencyProof, AuditError> {
        let checkpoint = self.checkpoint().await?;
        self.read(move |ledger| ledger.prove_growth(&earlier, checkpoint)).await
    }

    /// A page of `caller`'s records of one run, from every replica's log. Its cost does not grow with the rest of the log.
    pub async fn run(&self, caller: &str, query: RunQuery) -> Result<RunPage, AuditError> {
        let (caller, log) = (caller.to_owned(), self.log.clone());
        self.read(move |ledger| Search::new(&log, ledger).run(&caller, &query)).await
    }

    /// The next escalations from an index on, or else from the first that has not been announced.
    pub async fn escalations(&self, from: Option<u64>) -> Result<Escalations, AuditError> {
        if from.is_none() {
            self.in_turn(&self.shared.readers, Self::begin_announcing).await?;
        }
        self.read(move |ledger| ledger.escalations(from)).await
    }

    /// Tells the other replicas that this one announces this log's escalations. They heed it for ten seconds.
    pub async fn attend(&self) -> Result<(), AuditError> {
        self.read(Ledger::attend).await
    }

    /// Does so only if nobody else has, and the log has records that nobody has looked through. Gives whether it did.
    pub async fn attend_if_left(&self) -> Result<bool, AuditError> {
        self.read(Ledger::attend_if_left).await
    }

    /// Notes durably that the escalations before this index have been announced.
    pub async fn set_announced(&self, index: u64) -> Result<(), AuditError> {
        self.read(move |ledger| ledger.set_announced(index)).await
    }

    /// Opens the log for one thread's use. This blocks.
    pub fn ledger(&self) -> Result<Ledger, AuditError> {
        if self.is_own() { self.log.ledger_or_create() } else { self.log.ledger() }
    }

    /// Does long work, one piece at a time, without taking a reader's turn. Once begun, it is not cancelled.
    pub async fn upkeep<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Ledger) -> Result<T, AuditError> + Send + 'static,
    ) -> Result<T, AuditError> {
        self.in_turn(&self.shared.upkeep, move |archive| work(&archive.ledger()?)).await
    }

    async fn read<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Ledger) -> Result<T, AuditError> + Send + 'static,
    ) -> Result<T, AuditError> {
        self.in_turn(&self.shared.readers, move |archive| work(&archive.ledger()?)).await
    }

    async fn in_turn<T: Send + 'static>(
        &self,
        turns: &Arc<Semaphore>,
        work: impl FnOnce(&Self) -> Result<T, AuditError> + Send + 'static,
    ) -> Result<T, AuditError> {
        let (turn, archive) = (turns.clone().acquire_owned().await, self.clone());
        let reader = tokio::task::spawn_blocking(move || {
            let _turn = turn;
            work(&archive)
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
