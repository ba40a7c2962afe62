//! `audit prune`, `erase` and `rotate-key`.

use anyhow::ensure;
use safety_stack_host::{Erased, ErasureError, Subjects, now};

use super::arguments::{EraseArguments, PruneArguments};
use super::open::{Logs, label};
use crate::output::{print, report};
use crate::render::counted;
use crate::runtime::block_on;
use crate::settings::Location;

pub fn prune(arguments: &PruneArguments) -> anyhow::Result<()> {
    ensure!(arguments.before <= now(), "--before is in the future. `0s` means now");
    for log in Logs::open(&arguments.location)?.at_least_one()? {
        let (ledger, label) = (log.ledger()?, label(log));
        let (done, dropped) = match arguments.dry_run {
            true => ("Would drop", ledger.prunable(arguments.before)?),
            false => ("Dropped", ledger.prune(arguments.before)?),
        };
        print(&match dropped.end - dropped.start {
            0 => format!("{label}No record is old enough to drop.\n"),
            count => format!("{label}{done} {}: all before index {}.\n", counted(count, "record"), dropped.end),
        })?;
    }
    Ok(())
}

pub fn erase(arguments: EraseArguments) -> anyhow::Result<()> {
    let EraseArguments { user, session, caller, dry_run, location } = arguments;
    let (eraser, subjects) = (Logs::open(&location)?.eraser()?, Subjects { users: user, sessions: session, caller });
    // Tampering has an exit status of its own.
    let failure = |error| match error {
        ErasureError::Log(error) => anyhow::Error::from(error),
        error => error.into(),
    };
    if dry_run {
        let records = block_on(eraser.count(&subjects))?.map_err(failure)?;
        return print(&format!("Would erase {}.\n", counted(records, "record")));
    }
    let Erased { records, reviews, state_keys } = block_on(eraser.erase(&subjects, ""))?.map_err(failure)?;
    if records == 0 {
        report("note", "no record matches. An id must be exactly as it was sent, in the same letter case");
    }
    let [records, reviews, keys] =
        [(records, "record"), (reviews, "review"), (state_keys, "state key")].map(|(count, noun)| counted(count, noun));
    print(&format!("Erased {records}, {reviews} and {keys}.\n"))
}

pub fn rotate_key(location: &Location) -> anyhow::Result<()> {
    let rotation = Logs::open(location)?.only()?.ledger()?.rotate_key()?;
    report("note", "give auditors what `safety-stack audit key --rotations` prints, and make a new backup");
    print(&format!("{}\n", rotation.next()))
}
