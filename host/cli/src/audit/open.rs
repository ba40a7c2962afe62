//! Finds the logs that a command is about.

use std::path::Path;

use anyhow::{Context, bail, ensure};
use safety_stack_host::{Eraser, Log, StateBounds, Storage};

use super::files;
use crate::output::report;
use crate::render::harmless;
use crate::settings::Location;

/// A data directory's log, or the replicas' logs in a database.
pub struct Logs {
    pub storage: Storage,
    /// Those that have been begun, or only the one that `--replica` names.
    pub chosen: Vec<Log>,
    only: Option<String>,
}

impl Logs {
    pub fn open(location: &Location) -> anyhow::Result<Self> {
        let storage = location.existing_storage()?;
        let mut logs = Self { storage, chosen: Vec::new(), only: location.replica.clone() };
        logs.look_again()?;
        if logs.only.is_some() && logs.chosen.is_empty() {
            bail!("no replica of this name has a log. Those that have are: {}", names(&logs.storage.logs()?));
        }
        Ok(logs)
    }

    /// Takes in logs that were begun meanwhile.
    pub fn look_again(&mut self) -> anyhow::Result<()> {
        let is_chosen = |log: &Log| self.only.as_ref().is_none_or(|only| name(log).eq_ignore_ascii_case(only.trim()));
        self.chosen = self.storage.logs()?.into_iter().filter(is_chosen).collect();
        Ok(())
    }

    /// Whether no log was ever begun here, which the user is then told.
    pub fn are_unused(&self) -> bool {
        if self.chosen.is_empty() {
            report("note", &self.nothing());
        }
        self.chosen.is_empty()
    }

    pub fn at_least_one(&self) -> anyhow::Result<&[Log]> {
        ensure!(!self.chosen.is_empty(), self.nothing());
        Ok(&self.chosen)
    }

    pub fn first(&self) -> anyhow::Result<&Log> {
        self.chosen.first().with_context(|| self.nothing())
    }

    pub fn only(&self) -> anyhow::Result<&Log> {
        ensure!(self.chosen.len() < 2, "choose a log with --replica: {}", names(&self.chosen));
        self.first()
    }

    /// Begins this process's own log, if there is none at all.
    pub fn begun(mut self) -> anyhow::Result<Self> {
        if self.chosen.is_empty() {
            self.storage.own_log().ledger_or_create()?;
            self.look_again()?;
        }
        Ok(self)
    }

    /// The log that a saved checkpoint or proof is of. For one of no log here, it is a log whose key will refuse it.
    pub fn named_in(&self, path: &Path) -> anyhow::Result<Log> {
        let log = self.chosen.first().cloned().unwrap_or_else(|| self.storage.own_log());
        Ok(if self.chosen.len() < 2 { log } else { log.named_in(&files::text(path)?)? })
    }

    pub fn eraser(&self) -> anyhow::Result<Eraser> {
        ensure!(self.only.is_none(), "an erasure covers every replica's log: leave out --replica");
        let storage = self.first().map(|_| &self.storage)?;
        let log = storage.audit_log_on_first_append().archive().context("the log cannot be read")?;
        Ok(Eraser::new(log, storage.state(StateBounds::default()), storage.reviews(), &storage.stored_content_key()?))
    }

    fn nothing(&self) -> String {
        format!("nothing has been recorded in {}", self.storage)
    }
}

/// Empty for a data directory's log.
pub fn name(log: &Log) -> String {
    harmless(log.replica().unwrap_or_default())
}

/// What leads a line about this log.
pub fn label(log: &Log) -> String {
    log.replica().map(|_| format!("replica {}: ", name(log))).unwrap_or_default()
}

fn names(logs: &[Log]) -> String {
    Vec::from_iter(logs.iter().map(name)).join(", ")
}
