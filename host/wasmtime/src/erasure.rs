//! Erases users and sessions from the log, the state and the review queue.

use std::collections::HashSet;
use std::sync::Arc;

use safety_stack_engine::{SetupError, recorded_session, recorded_user, state_suffix};
use serde::Serialize;

use crate::storage::{Bond, Traces};
use crate::{Archive, AuditError, KeyFilter, ReviewQueue, State};

/// Whom to erase.
#[derive(Clone, Debug, Default)]
pub struct Subjects {
    /// Each exactly as callers sent it in `user_id`.
    pub users: Vec<String>,
    /// Each exactly as callers sent it in `session_id` or `run_id`.
    pub sessions: Vec<String>,
    /// Only where this caller sent them.
    pub caller: Option<String>,
}

/// How much was erased.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Erased {
    /// Audit records.
    pub records: u64,
    /// Reviews, pending or ended.
    pub reviews: u64,
    /// Keys in the state, such as a session's turns or a plugin's memory.
    pub state_keys: u64,
}

/// Why an erasure did not end. Running it again is safe, and finishes it.
#[derive(Clone, Debug, thiserror::Error)]
pub enum ErasureError {
    /// Nobody is named, or an id is empty.
    #[error("name at least one user or session, and no empty one")]
    Nobody,
    /// The content key cannot be used.
    #[error(transparent)]
    Key(#[from] SetupError),
    /// The log failed, or a record to be erased was tampered with.
    #[error(transparent)]
    Log(#[from] AuditError),
    /// The state or the review queue failed.
    #[error("the erasure is not complete: {0}")]
    Unavailable(String),
}

/// Reaches every caller's data, so give it to operators only.
#[derive(Clone)]
pub struct Eraser {
    /// It leads to every replica's log.
    log: Archive,
    state: Arc<dyn State>,
    reviews: Arc<dyn ReviewQueue>,
    content_key: Vec<u8>,
}

impl Eraser {
    /// Needs no engine. [`Stack::eraser`](crate::Stack::eraser) gives one for a stack's own storage.
    pub fn new(log: Archive, state: Arc<dyn State>, reviews: Arc<dyn ReviewQueue>, content_key: &[u8]) -> Self {
        Self { log, state, reviews, content_key: content_key.into() }
    }

    /// How many records [`erase`](Self::erase) would erase.
    pub async fn count(&self, subjects: &Subjects) -> Result<u64, ErasureError> {
        Ok(self.trace(subjects).await?.1.iter().map(|(_, indexes)| indexes.len() as u64).sum())
    }

    /// Erases all that leads to the subjects, and records that the key `by` did so, without naming them.
    ///
    /// It reads and rewrites the whole log, so name many at once. Decisions go on meanwhile, and are not erased.
    pub async fn erase(&self, subjects: &Subjects, by: &str) -> Result<Erased, ErasureError> {
        let (traces, records) = self.trace(subjects).await?;
        // The records go last, since they are what leads to the rest.
        let state_keys = self.state.erase(self.keys_of(&traces)?).await.map_err(ErasureError::Unavailable)?;
        let reviews = self.reviews.erase(traces.ids.into_iter().collect()).await.map_err(ErasureError::Unavailable)?;
        let mut erased = Erased { records: 0, reviews, state_keys };
        for (log, indexes) in records {
            let by = by.to_owned();
            erased.records += log.upkeep(move |ledger| ledger.erase(&indexes, &by)).await?;
        }
        Ok(erased)
    }

    /// Also gives the records, as [`in_order`] does. A record can come before the one that leads to it, so this reads
    /// until it finds no more.
    async fn trace(&self, subjects: &Subjects) -> Result<(Traces, Vec<(Archive, Vec<u64>)>), ErasureError> {
        let Subjects { users, sessions, caller } = subjects;
        if (users.is_empty() && sessions.is_empty()) || users.iter().chain(sessions).any(String::is_empty) {
            return Err(ErasureError::Nobody);
        }
        let key = &self.content_key;
        let mut traces = Traces {
            only_caller: caller.clone(),
            users: users.iter().map(|id| recorded_user(key, id)).collect::<Result<_, _>>()?,
            named_sessions: sessions.iter().map(|id| recorded_session(key, id)).collect::<Result<_, _>>()?,
            ..Traces::default()
        };
        loop {
            let (known, mut records) = (traces.found(), Vec::new());
            for log in self.log.all().await? {
                let found;
                (found, traces) = log.upkeep(move |ledger| Ok((ledger.trace(&mut traces)?, traces))).await?;
                records.push((log, found));
            }
            if traces.found() == known {
                return Ok((traces, in_order(&records)));
            }
        }
    }

    fn keys_of(&self, traces: &Traces) -> Result<KeyFilter, SetupError> {
        let named = traces.users.iter().chain(&traces.named_sessions).map(|id| (traces.only_caller.clone(), id));
        let owners = named.chain(traces.sessions.iter().map(|(caller, session)| (Some(caller.clone()), session)));
        let owners = owners.map(|(caller, id)| Ok((caller, state_suffix(&self.content_key, id)?)));
        let owners: HashSet<(Option<String>, String)> = owners.collect::<Result<_, SetupError>>()?;
        Ok(Arc::new(move |space_and_caller: &str, name: &str| {
            let Some(suffix) = name.rfind('@').and_then(|at| name.get(at..)) else { return false };
            let callers = [None, space_and_caller.rsplit('\n').next().map(String::from)];
            callers.into_iter().any(|caller| owners.contains(&(caller, suffix.into())))
        }))
    }
}

/// The loosest records of all logs come first, so that after a failure the rest still lead to all that remains.
/// Every log has a step, in which it records the erasure.
fn in_order(logs: &[(Archive, Vec<(Bond, u64)>)]) -> Vec<(Archive, Vec<u64>)> {
    let mut steps: Vec<(Archive, Vec<u64>)> = Vec::new();
    for bond in [Bond::Reference, Bond::Session, Bond::Named] {
        for (log, found) in logs {
            let indexes = Vec::from_iter(found.iter().filter(|record| record.0 == bond).map(|record| record.1));
            match steps.last_mut() {
                Some((last, earlier)) if last.replica() == log.replica() => earlier.extend(indexes),
                _ if indexes.is_empty() && bond != Bond::Named => {}
                _ => steps.push((log.clone(), indexes)),
            }
        }
    }
    steps
}
