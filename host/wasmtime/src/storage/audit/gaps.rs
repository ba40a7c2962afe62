//! Counts the decisions that a non-strict stack failed to record, and tells the log once it works again.

use std::io;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde::{Deserialize, Serialize};
use serde_json::json;
use uuid::Uuid;

use super::locked_file::LockedFile;
use crate::clock::now;
use crate::{AuditLog, DataDir, Started};

/// The file's length never changes, so that it can be updated on a full disk.
const NOTE_BYTES: usize = 128;

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Gap {
    unrecorded: u64,
    from: f64,
    to: f64,
}

fn joined(gaps: [Option<Gap>; 2]) -> Option<Gap> {
    gaps.into_iter().flatten().reduce(|one, other| Gap {
        unrecorded: one.unrecorded.saturating_add(other.unrecorded),
        from: one.from.min(other.from),
        to: one.to.max(other.to),
    })
}

pub struct Gaps {
    strict: bool,
    /// Carries a gap to the next process, if it can be written.
    note: Option<PathBuf>,
    /// What the note could not take.
    unnoted: Mutex<Option<Gap>>,
    may_be_open: AtomicBool,
    total: AtomicU64,
}

impl Gaps {
    pub fn new(strict: bool, data_dir: Option<&DataDir>) -> Arc<Self> {
        let note = data_dir.map(|data_dir| data_dir.path().join("audit.gap"));
        Arc::new(Self { strict, note, unnoted: Mutex::default(), may_be_open: true.into(), total: 0.into() })
    }

    pub fn total(&self) -> u64 {
        self.total.load(Ordering::Relaxed)
    }

    /// Appends a decision's record, and after it the record of any gap.
    pub fn append(
        self: &Arc<Self>,
        log: &Arc<dyn AuditLog>,
        caller: &str,
        leaf: Vec<u8>,
    ) -> Started<Result<(), String>> {
        let (gaps, appended, log) = (self.clone(), log.append(caller, leaf), log.clone());
        Box::pin(async move {
            let outcome = appended.await;
            if outcome.is_ok() {
                gaps.close(&*log).await;
            } else if !gaps.strict {
                gaps.total.fetch_add(1, Ordering::Relaxed);
                gaps.keep(Gap { unrecorded: 1, from: now(), to: now() });
            }
            outcome
        })
    }

    async fn close(&self, log: &dyn AuditLog) {
        let Some(gap) = self.take() else { return };
        let record = json!({
            "id": Uuid::now_v7().to_string(), "timestamp": now(), "type": "gap",
            "unrecorded": gap.unrecorded, "from": gap.from, "to": gap.to,
        });
        if log.append("", record.to_string().into()).await.is_err() {
            self.keep(gap);
        }
    }

    fn keep(&self, gap: Gap) {
        let mut unnoted = self.unnoted();
        *unnoted = joined([*unnoted, Some(gap)]);
        if self.update_note(|noted| joined([noted, *unnoted])).is_ok() {
            *unnoted = None;
        }
        self.may_be_open.store(true, Ordering::Release);
    }

    fn take(&self) -> Option<Gap> {
        if !self.may_be_open.swap(false, Ordering::Acquire) {
            return None;
        }
        // A stack that may need the note makes it now, while there is room.
        let is_wanted = !self.strict || self.note.as_ref().is_some_and(|note| note.exists());
        let noted = is_wanted.then(|| self.update_note(|_| None).ok()).flatten().flatten();
        joined([self.unnoted().take(), noted])
    }

    /// Gives what the note held before.
    fn update_note(&self, update: impl FnOnce(Option<Gap>) -> Option<Gap>) -> io::Result<Option<Gap>> {
        let file = LockedFile::to_update_or_create(self.note.as_ref().ok_or(io::ErrorKind::NotFound)?)?;
        let before = serde_json::from_slice(&file.read()?).unwrap_or_default();
        file.overwrite(format!("{:NOTE_BYTES$}", serde_json::to_string(&update(before))?).as_bytes())?;
        Ok(before)
    }

    fn unnoted(&self) -> MutexGuard<'_, Option<Gap>> {
        self.unnoted.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
