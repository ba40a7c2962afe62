//! `audit`: reads, signs, proves and verifies the log.

mod arguments;
mod files;
mod show;
mod time;
mod verify;

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use anyhow::ensure;
use safety_stack_host::{AuditError, AuditReader, DataDir, Ledger};
use safety_stack_transparency::Invalid;

pub use arguments::AuditCommand;
use arguments::{ExportArguments, ProveArguments};

use crate::arguments::Location;
use crate::output::{print, report, write_line, written};

/// Something does not verify, as opposed to a mistake in the command.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Unverified(String);

pub fn run(command: AuditCommand) -> anyhow::Result<ExitCode> {
    let outcome = match command {
        AuditCommand::Verify(arguments) => verify::run(&arguments),
        AuditCommand::Show(arguments) => show::run(&arguments),
        AuditCommand::Export(arguments) => export(&arguments),
        AuditCommand::Prove(arguments) => prove(&arguments),
        AuditCommand::Checkpoint(location) => checkpoint(&location),
        AuditCommand::Key(location) => key(&location),
    };
    match outcome {
        Err(error) if is_unverified(&error) => {
            report("not verified", &format!("{error:#}"));
            Ok(ExitCode::FAILURE)
        }
        outcome => outcome.map(|()| ExitCode::SUCCESS),
    }
}

fn is_unverified(error: &anyhow::Error) -> bool {
    error.is::<Unverified>() || error.is::<Invalid>() || matches!(error.downcast_ref(), Some(AuditError::Tampered(_)))
}

fn data_dir(location: &Location) -> anyhow::Result<DataDir> {
    let data_dir = location.locate()?;
    // A folder that does not exist is more likely a mistyped name than an empty log.
    ensure!(data_dir.path().is_dir(), "there is no audit log at {}", data_dir.audit_log_path().display());
    Ok(data_dir)
}

fn checkpoint(location: &Location) -> anyhow::Result<()> {
    print(&Ledger::open_or_create(&data_dir(location)?)?.checkpoint()?.to_string())
}

fn key(location: &Location) -> anyhow::Result<()> {
    let data_dir = data_dir(location)?;
    if !data_dir.has_audit_log() {
        Ledger::open_or_create(&data_dir)?;
    }
    print(&format!("{}\n", data_dir.audit_public_key()?))
}

fn prove(arguments: &ProveArguments) -> anyhow::Result<()> {
    let data_dir = data_dir(&arguments.location)?;
    ensure!(data_dir.has_audit_log(), "nothing has been recorded in {}", data_dir.path().display());
    let ledger = Ledger::open(&data_dir)?;
    print(&match (&arguments.checkpoint, arguments.index) {
        (Some(path), _) => ledger.prove_consistency(&files::checkpoint(path, ledger.public_key())?)?.to_string(),
        (None, Some(index)) => ledger.prove_index(index)?.to_string(),
        (None, None) => ledger.prove_id(&arguments.id.as_deref().unwrap_or_default().to_lowercase())?.to_string(),
    })
}

fn export(arguments: &ExportArguments) -> anyhow::Result<()> {
    let data_dir = data_dir(&arguments.location)?;
    let size = match &arguments.checkpoint {
        Some(path) => files::checkpoint(path, &data_dir.audit_public_key()?)?.head().size,
        None => u64::MAX,
    };
    print_records(&data_dir, |index, leaf| (index < size).then_some(leaf)).map(drop)
}

/// Prints the line that `line` gives for each record, and counts them.
fn print_records(data_dir: &DataDir, mut line: impl FnMut(u64, Vec<u8>) -> Option<Vec<u8>>) -> anyhow::Result<u64> {
    if !data_dir.has_audit_log() {
        report("note", &format!("nothing has been recorded in {}", data_dir.path().display()));
        return Ok(0);
    }
    let mut stdout = BufWriter::with_capacity(64 << 10, io::stdout().lock());
    let mut count = 0;
    for record in AuditReader::open(data_dir)?.indexed() {
        let (index, leaf) = record?;
        let Some(line) = line(index, leaf) else { continue };
        count += 1;
        if let Err(error) = write_line(&mut stdout, &line) {
            return written(Err(error)).map(|()| count);
        }
    }
    written(stdout.flush()).map(|()| count)
}
