//! Hosts for a plugin's own tests.

use crate::{Denial, Host, Scope};

/// A host that grants nothing.
pub struct NoGrants;

impl Host for NoGrants {}

/// A host with one answer to every question, and one list of values for every scope and key.
#[derive(Default)]
pub struct Scripted {
    /// `None` withholds the `inference` grant.
    pub likelihood: Option<f64>,
    /// What has been remembered, oldest first.
    pub values: Vec<Vec<u8>>,
}

impl Host for Scripted {
    fn judge(&mut self, _: &str, _: &str) -> Result<f64, Denial> {
        self.likelihood.ok_or(Denial::Unavailable)
    }

    fn recall(&mut self, _: Scope, _: &str) -> Result<Vec<Vec<u8>>, Denial> {
        Ok(self.values.clone())
    }

    fn remember(&mut self, _: Scope, _: &str, value: &[u8]) -> Result<(), Denial> {
        self.values.push(value.into());
        Ok(())
    }
}
