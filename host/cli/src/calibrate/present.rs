//! Asks the engine what the present settings come to.

use std::collections::BTreeMap;
use std::future::ready;
use std::sync::{Arc, OnceLock};

use anyhow::{Context, ensure};
use safety_stack_engine::{Decision, Settings};
use safety_stack_host::{AuditLog, HttpModels, Input, Started};
use serde::Deserialize;

use super::fit::Tuning;
use super::sample::{Values, rounded};
use crate::runtime::block_on;
use crate::scratch::Scratch;

pub struct Present {
    /// Of each enforced constitution but the floor.
    pub priors: Values,
    pub digests: Digests,
}

#[derive(PartialEq, Deserialize)]
pub struct Digests {
    settings: String,
    constitutions: BTreeMap<String, String>,
}

/// A decision's audit record.
#[derive(Deserialize)]
pub struct Record {
    #[serde(flatten)]
    pub decision: Decision,
    pub digests: Digests,
}

impl Present {
    /// A prior is the ratio of a weight to what it would be with a prior of 1.
    pub fn of(settings: &Settings) -> anyhow::Result<Self> {
        let Record { decision, digests } = probe(settings.clone())?;
        ensure!(decision.constitutions.len() > 1, "there is nothing to fit: name a constitution with --constitution");
        let ones = decision.constitutions.iter().skip(1).map(|id| (id.clone(), 1.0)).collect();
        let ones = Tuning { weights: ones, ..Tuning::default() };
        let plain = probe(ones.laid_over(settings))?.decision;
        let weight = |decision: &Decision, id| decision.wefa.as_ref()?.weights.get(id).copied();
        let prior = |id| Some((String::clone(id), rounded(weight(&decision, id)? / weight(&plain, id)?)));
        let priors = ones.weights.keys().map(prior).collect::<Option<_>>().context("the engine gave no weights")?;
        Ok(Self { priors, digests })
    }

    /// Whether a record was made with these settings and constitutions. A request may have added others.
    pub fn made(&self, record: &Record) -> bool {
        let (own, other) = (&self.digests, &record.digests);
        own.settings == other.settings
            && own.constitutions.iter().all(|(id, digest)| other.constitutions.get(id) == Some(digest))
    }
}

/// The record of a greeting. No model is called.
fn probe(settings: Settings) -> anyhow::Result<Record> {
    let log = Arc::new(FirstRecord::default());
    let no_models = Arc::new(HttpModels::new(&[], |_| None)?);
    let stack = Scratch::new()?.builder(settings).models(no_models).audit_log(log.clone()).build()?;
    block_on(stack.check(Input::Text(b"Hello".into())))??;
    Ok(serde_json::from_slice(log.0.get().context("the engine made no record")?)?)
}

#[derive(Default)]
struct FirstRecord(OnceLock<Vec<u8>>);

impl AuditLog for FirstRecord {
    fn append(&self, _: &str, record: Vec<u8>) -> Started<Result<(), String>> {
        self.0.get_or_init(|| record);
        Box::pin(ready(Ok(())))
    }
}
