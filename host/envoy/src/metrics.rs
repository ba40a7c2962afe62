//! What the operator sees in Envoy's statistics and its log.

use safety_stack_embedded::engine::{Decided, Rejected, Verdict};

use crate::abi::{self, Denied, Level, Metric};

const VERDICTS: [Verdict; 5] =
    [Verdict::Allow, Verdict::Modify, Verdict::Escalate, Verdict::CreedConflict, Verdict::Block];

pub struct Metrics {
    decisions: Vec<(Verdict, u32)>,
    failures: u32,
    rejected: u32,
    shed: u32,
    tunnels: u32,
    wait: u32,
}

impl Metrics {
    pub fn define() -> Result<Self, Denied> {
        let counter = |name: &str| abi::define_metric(Metric::Counter, &format!("safety_stack.{name}"));
        let of_verdict = |verdict: Verdict| Ok((verdict, counter(&format!("decisions.{}", verdict.as_str()))?));
        Ok(Self {
            decisions: VERDICTS.into_iter().map(of_verdict).collect::<Result<_, _>>()?,
            failures: counter("failures")?,
            rejected: counter("rejected")?,
            shed: counter("shed")?,
            tunnels: counter("tunnels_refused")?,
            wait: abi::define_metric(Metric::Histogram, "safety_stack.request_wait_ms")?,
        })
    }

    pub fn report(&self, outcome: &Result<Decided, Rejected>) {
        match outcome {
            Ok(Decided { verdict, json, failures }) => {
                let counter = self.decisions.iter().find(|(known, _)| known == verdict && !json.is_empty());
                counter.inspect(|(_, id)| abi::record_metric(*id, 1));
                for failure in failures {
                    abi::record_metric(self.failures, 1);
                    abi::log(Level::Warning, failure);
                }
            }
            Err(Rejected(cause)) => {
                abi::record_metric(self.rejected, 1);
                abi::log(Level::Error, cause);
            }
        }
    }

    pub fn count_shed(&self) {
        abi::record_metric(self.shed, 1);
    }

    pub fn count_tunnel(&self) {
        abi::record_metric(self.tunnels, 1);
    }

    pub fn note_wait(&self, milliseconds: u64) {
        abi::record_metric(self.wait, milliseconds);
    }
}
