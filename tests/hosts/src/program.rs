//! Servers that run as processes of their own.

use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use tempfile::NamedTempFile;

const PATIENCE: Duration = Duration::from_secs(180);

/// A running process, with both of its outputs in one file. Dropping this kills it.
pub struct Program {
    child: Child,
    log: NamedTempFile,
}

impl Program {
    /// Starts it.
    pub fn start(command: &mut Command) -> Result<Self> {
        let log = NamedTempFile::new()?;
        command.stdin(Stdio::piped()).stdout(log.as_file().try_clone()?).stderr(log.as_file().try_clone()?);
        let child = command.spawn().with_context(|| format!("cannot start {}", command.get_program().display()))?;
        Ok(Self { child, log })
    }

    /// Its process id.
    pub fn id(&self) -> u32 {
        self.child.id()
    }

    /// All that it has printed.
    pub fn output(&self) -> String {
        String::from_utf8_lossy(&std::fs::read(self.log.path()).unwrap_or_default()).into_owned()
    }

    /// Shows `ready` the output until it gives a value. It is an error if the process ends first.
    pub fn wait_for<T>(&mut self, mut ready: impl FnMut(&str) -> Option<T>) -> Result<T> {
        let deadline = Instant::now() + PATIENCE;
        loop {
            let is_over = self.child.try_wait()?.is_some() || Instant::now() > deadline;
            let output = self.output();
            match ready(&output) {
                Some(value) => return Ok(value),
                None if is_over => bail!("it did not become ready, and printed:\n{output}"),
                None => std::thread::sleep(Duration::from_millis(20)),
            }
        }
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        // Either fails only if it has already ended.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
