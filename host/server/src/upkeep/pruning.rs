//! Applies `server.retention_days`, and finishes a rotation that a crash interrupted.

use std::num::NonZeroU16;
use std::time::Duration;

use safety_stack_host::{Archive, AuditError, Ledger, now};

use crate::Service;

const EVERY: Duration = Duration::from_secs(3600);
const DAY_SECONDS: f64 = 86_400.0;

impl Service {
    /// It also prunes at the start and after each reload.
    pub(super) async fn prune_hourly(&self) {
        loop {
            let generation = self.generation();
            let (number, days) = (generation.number, generation.server.retention_days);
            let archive = generation.default.stack.archive();
            drop(generation);
            if let Some(archive) = archive {
                tidy_all(&archive, days).await;
            }
            self.rest(number, EVERY).await;
        }
    }
}

/// A replica that is gone cannot prune its own log.
async fn tidy_all(archive: &Archive, days: Option<NonZeroU16>) {
    let failed = |error: AuditError| tracing::error!(cause = error.to_string(), "the audit log's upkeep failed");
    for log in archive.all().await.map_err(failed).unwrap_or_default() {
        log.upkeep(move |ledger| tidy(ledger, days)).await.unwrap_or_else(failed);
    }
}

fn tidy(ledger: &Ledger, days: Option<NonZeroU16>) -> Result<(), AuditError> {
    if ledger.finish_rotation()?.is_some() {
        tracing::info!("finished an interrupted rotation of the audit log's key");
    }
    let Some(days) = days else { return Ok(()) };
    let dropped = ledger.prune(now() - f64::from(days.get()) * DAY_SECONDS)?;
    if !dropped.is_empty() {
        tracing::info!(records = dropped.end - dropped.start, first = dropped.end, "dropped old audit records");
    }
    Ok(())
}
