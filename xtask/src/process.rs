//! Running other programs.

use std::env;
use std::ffi::OsStr;
use std::process::{Command, ExitCode, ExitStatus};
use std::thread;

use anyhow::{Context, Result, anyhow, ensure};
use safety_stack_guest_build::workspace_root;

/// A command without the variables that `cargo run` set for xtask itself. Some build scripts watch
/// them, and would rerun on each change between `cargo xtask` and plain `cargo`.
pub fn command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    for (name, _) in env::vars_os() {
        let text = name.to_string_lossy();
        if text.starts_with("CARGO_PKG_") || text.starts_with("CARGO_MANIFEST_") {
            command.env_remove(&name);
        }
    }
    command
}

/// The cargo that started xtask, at the workspace's root.
pub fn cargo() -> Command {
    let mut cargo = command(env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo.current_dir(workspace_root());
    cargo
}

/// Runs a command that must succeed.
pub fn run(command: &mut Command) -> Result<()> {
    let status = status(command)?;
    ensure!(status.success(), "`{}` failed ({status})", line(command));
    Ok(())
}

/// Runs a command whose exit code becomes xtask's.
pub fn exit_code(command: &mut Command) -> Result<ExitCode> {
    let code = status(command)?.code().and_then(|it| u8::try_from(it).ok());
    Ok(code.map_or(ExitCode::FAILURE, ExitCode::from))
}

/// Does two jobs at once, and gives the first one's result when both have ended.
pub fn together<T>(first: impl FnOnce() -> Result<T>, second: impl FnOnce() -> Result<()> + Send) -> Result<T> {
    thread::scope(|scope| {
        let second = scope.spawn(second);
        let first = first();
        second.join().map_err(|_| anyhow!("a job panicked"))??;
        first
    })
}

fn status(command: &mut Command) -> Result<ExitStatus> {
    (command.status()).with_context(|| format!("could not start `{}`", line(command)))
}

fn line(command: &Command) -> String {
    let mut words = vec![command.get_program()];
    words.extend(command.get_args());
    words.join(OsStr::new(" ")).display().to_string()
}
