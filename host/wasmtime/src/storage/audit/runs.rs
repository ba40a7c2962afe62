//! Finds one caller's records of one run.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use safety_stack_transparency::{Checkpoint, Hash, leaf_hash};

use super::store::Place;
use super::{AuditError, Ledger, Log};

/// A tool call that names no run opens one, whose id is this and the decision's.
pub const RUN_PREFIX: &str = "run_";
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

/// Looks through a log and those beside it, since a run's requests may have gone to any replica.
pub(super) struct Search<'a> {
    log: &'a Log,
    ledger: &'a Ledger,
    others: BTreeMap<String, Ledger>,
}

impl<'a> Search<'a> {
    pub fn new(log: &'a Log, ledger: &'a Ledger) -> Self {
        Self { log, ledger, others: BTreeMap::new() }
    }

    pub fn run(&mut self, caller: &str, query: &RunQuery) -> Result<RunPage, AuditError> {
        let places = self.places_of_run(caller, query)?;
        // Read after the places, so that they cover them.
        let mut checkpoints = BTreeMap::from([(None, self.ledger.passing_checkpoint()?)]);
        let is_verified = checkpoints.values().all(Option::is_some);
        let (mut page, mut bytes) = (RunPage { is_verified, ..RunPage::default() }, 0);
        for place in places {
            if page.records.len() == query.limit as usize || bytes > PAGE_BYTES {
                page.has_more = true;
                break;
            }
            let ledger = self.ledger_of(&place)?;
            let checkpoint = match checkpoints.entry(place.replica) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(unknown) => unknown.insert(ledger.passing_checkpoint()?),
            };
            page.is_verified = match checkpoint.clone().filter(|_| page.is_verified) {
                Some(checkpoint) => unless_tampered(ledger.prove_in(checkpoint, place.index))?.is_some(),
                None => false,
            };
            let (leaf, is_remote) = ledger.with_row(place.index, |row| (row.leaf.to_vec(), row.labels.is_remote))?;
            bytes += leaf.len();
            page.records.push(RunRecord { hash: leaf_hash(&leaf), leaf, is_remote });
        }
        Ok(page)
    }

    /// To `owner`, another caller's record is like one that does not exist.
    pub fn place_of(&mut self, owner: Option<&str>, id: &str) -> Result<Option<Place>, AuditError> {
        let Some(place) = self.ledger.store.place_of(id)? else { return Ok(None) };
        let Some(owner) = owner else { return Ok(Some(place)) };
        let is_owned = self.ledger_of(&place)?.with_row(place.index, |row| row.labels.caller == owner.as_bytes())?;
        Ok(is_owned.then_some(place))
    }

    /// One more than the limit, if there are as many.
    fn places_of_run(&mut self, caller: &str, query: &RunQuery) -> Result<Vec<Place>, AuditError> {
        let RunQuery { session, opened_by, only, offset, limit } = query;
        let mut single = None;
        if let Some(id) = only.as_ref().or(opened_by.as_ref())
            && let Some(place) = self.place_of(Some(caller), id)?
        {
            let in_session =
                self.ledger_of(&place)?.with_row(place.index, |row| row.labels.session == session.as_bytes())?;
            single = (if only.is_none() { !in_session } else { only == opened_by || in_session }).then_some(place);
        }
        let skipped = offset.saturating_sub(single.is_some().into());
        let mut places = Vec::from_iter(single.filter(|_| *offset == 0));
        if only.is_none() {
            places.extend(self.ledger.store.places_in_session(caller, session, skipped, limit.saturating_add(1))?);
        }
        Ok(places)
    }

    fn ledger_of(&mut self, place: &Place) -> Result<&Ledger, AuditError> {
        let Some(name) = &place.replica else { return Ok(self.ledger) };
        let ledger: &Ledger = match self.others.entry(name.clone()) {
            Entry::Occupied(open) => open.into_mut(),
            Entry::Vacant(closed) => closed.insert(self.log.beside(Some(name.as_str())).ledger()?),
        };
        Ok(ledger)
    }
}

impl Ledger {
    /// `None` if the log's end was tampered with. It is never given out, so it need not be durable.
    fn passing_checkpoint(&self) -> Result<Option<Checkpoint>, AuditError> {
        let keys = self.keys()?;
        Ok(unless_tampered(self.head())?.map(|head| Checkpoint::sign(head.tree, &keys.signer)))
    }
}

fn unless_tampered<T>(outcome: Result<T, AuditError>) -> Result<Option<T>, AuditError> {
    match outcome {
        Err(AuditError::Tampered(_) | AuditError::NoSuchRecord(_)) => Ok(None),
        outcome => outcome.map(Some),
    }
}
