//! `audit`: reads, signs, proves, verifies and keeps up the log.

mod arguments;
mod export;
mod files;
mod follow;
mod open;
mod show;
mod time;
mod upkeep;
mod verify;

use std::process::ExitCode;

use safety_stack_host::AuditError;
use safety_stack_transparency::Invalid;

pub use arguments::AuditCommand;
use arguments::{KeyArguments, ProveArguments};
use open::Logs;

use crate::output::{print, report};
use crate::settings::Location;

/// Something does not verify, as opposed to a mistake in the command.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Unverified(String);

pub fn run(command: AuditCommand) -> anyhow::Result<ExitCode> {
    let outcome = match command {
        AuditCommand::Verify(arguments) => verify::run(&arguments),
        AuditCommand::Show(arguments) => show::run(&arguments),
        AuditCommand::Export(arguments) => export::run(&arguments),
        AuditCommand::Prove(arguments) => prove(&arguments),
        AuditCommand::Checkpoint(location) => checkpoint(&location),
        AuditCommand::Key(arguments) => key(&arguments),
        AuditCommand::Prune(arguments) => upkeep::prune(&arguments),
        AuditCommand::Erase(arguments) => upkeep::erase(arguments),
        AuditCommand::RotateKey(location) => upkeep::rotate_key(&location),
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

fn checkpoint(location: &Location) -> anyhow::Result<()> {
    print(&Logs::open(location)?.begun()?.only()?.ledger_or_create()?.checkpoint()?.to_string())
}

fn key(arguments: &KeyArguments) -> anyhow::Result<()> {
    let logs = Logs::open(&arguments.location)?.begun()?;
    if arguments.rotations {
        return print(&logs.only()?.public_keys()?.to_string());
    }
    logs.chosen.iter().try_for_each(|log| print(&format!("{}\n", log.public_keys()?.current())))
}

fn prove(arguments: &ProveArguments) -> anyhow::Result<()> {
    let logs = Logs::open(&arguments.location)?;
    let first = logs.first()?;
    print(&match (&arguments.checkpoint, arguments.index) {
        (Some(path), _) => {
            let ledger = logs.named_in(path)?.ledger()?;
            ledger.prove_consistency(&files::checkpoint(path, &ledger.public_keys()?)?)?.to_string()
        }
        (None, Some(index)) => logs.only()?.ledger()?.prove_index(index)?.to_string(),
        (None, None) => {
            let id = arguments.id.as_deref().unwrap_or_default().to_lowercase();
            first.holding(&id)?.ledger()?.prove_id(&id)?.to_string()
        }
    })
}
