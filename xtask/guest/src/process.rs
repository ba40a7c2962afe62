//! Running other programs.

use std::io;
use std::iter;
use std::process::Command;

use crate::Error;

/// Runs a command to its end. Its output goes to standard error, because cargo would read a build
/// script's standard output as instructions.
pub(crate) fn run(command: &mut Command) -> Result<(), Error> {
    match command.stdout(io::stderr()).status() {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(Error::Failed { command: command_line(command), status }),
        Err(cause) => Err(Error::Start { command: command_line(command), cause }),
    }
}

fn command_line(command: &Command) -> String {
    let words = iter::once(command.get_program()).chain(command.get_args());
    let words: Vec<_> = words.map(|word| word.to_string_lossy()).collect();
    words.join(" ")
}
