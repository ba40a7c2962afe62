//! Standard output and standard error, neither of which may cause a panic.

use std::io::{self, ErrorKind, Write};

use anyhow::Context;
use safety_stack_host::Stack;
use serde::Serialize;

use crate::render::harmless_lines;

/// Writes a line such as `warning: …` to standard error.
pub fn report(level: &str, message: &str) {
    // There is nowhere left to report a failure to.
    let _ = io::stderr().write_all(format!("{level}: {}\n", harmless_lines(message)).as_bytes());
}

pub fn report_failures(failures: &[String]) {
    failures.iter().for_each(|failure| report("warning", failure));
}

pub fn report_unrecorded(stack: &Stack) {
    if stack.unrecorded() > 0 {
        report("warning", &format!("decisions missing from the audit log: {}", stack.unrecorded()));
    }
}

/// Prints text, with its colours if they are wanted.
pub fn print(styled: &str) -> anyhow::Result<()> {
    let mut stdout = anstream::stdout().lock();
    written(stdout.write_all(styled.as_bytes()).and_then(|()| stdout.flush()))
}

pub fn print_json(value: &impl Serialize) -> anyhow::Result<()> {
    print_line(&serde_json::to_vec(value)?)
}

/// Prints exactly these bytes, and a line break.
pub fn print_line(line: &[u8]) -> anyhow::Result<()> {
    written(write_line(&mut io::stdout().lock(), line))
}

pub fn write_line(output: &mut impl Write, line: &[u8]) -> io::Result<()> {
    output.write_all(line)?;
    output.write_all(b"\n")
}

/// A reader that has had enough, such as `head`, is no error.
pub fn written(result: io::Result<()>) -> anyhow::Result<()> {
    match result {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write to standard output"),
    }
}
