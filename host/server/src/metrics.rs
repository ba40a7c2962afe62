//! Prometheus metrics. Every label's values come from this program, never from a request.

use std::fmt;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use prometheus_client::encoding::{EncodeLabelSet, text};
use prometheus_client::metrics::counter::{ConstCounter, Counter};
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::{ConstGauge, Gauge};
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::registry::Registry;
use safety_stack_host::{Decided, Verdict};

use crate::generation::Generation;
use crate::load::Load;

const SECONDS: [f64; 15] = [0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 15.0, 60.0];

type Labels<const N: usize> = [(&'static str, &'static str); N];

pub(crate) struct Metrics {
    requests: Family<Answered, Histogram, fn() -> Histogram>,
    decisions: Family<Labels<2>, Counter>,
    failures: Family<Labels<1>, Counter>,
    shed: Family<Labels<1>, Counter>,
    webhooks: Family<Labels<1>, Counter>,
    reload_failed: Gauge,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, EncodeLabelSet)]
struct Answered {
    route: String,
    status: u16,
}

impl Metrics {
    pub fn new() -> Self {
        Self {
            requests: Family::new_with_constructor(|| Histogram::new(SECONDS)),
            decisions: Family::default(),
            failures: Family::default(),
            shed: Family::default(),
            webhooks: Family::default(),
            reload_failed: Gauge::default(),
        }
    }

    pub fn count_request(&self, route: &str, status: u16, elapsed: Duration) {
        self.requests.get_or_create(&Answered { route: route.into(), status }).observe(elapsed.as_secs_f64());
    }

    pub fn count_decision(&self, route: &'static str, decided: &Decided) {
        self.count_verdict(route, decided.verdict);
        if !decided.failures.is_empty() {
            self.failures.get_or_create(&[("route", route)]).inc_by(decided.failures.len() as u64);
        }
    }

    pub fn count_verdict(&self, route: &'static str, verdict: Verdict) {
        self.decisions.get_or_create(&[("route", route), ("verdict", verdict.as_str())]).inc();
    }

    pub fn count_shed(&self, limit: &'static str) {
        self.shed.get_or_create(&[("limit", limit)]).inc();
    }

    pub fn count_webhook(&self, outcome: &'static str) {
        self.webhooks.get_or_create(&[("outcome", outcome)]).inc();
    }

    pub fn count_reload(&self, succeeded: bool) {
        self.reload_failed.set((!succeeded).into());
    }

    /// The metrics as they stand, in the OpenMetrics text format.
    pub fn encode(&self, load: &Load, generation: &Generation) -> Result<String, fmt::Error> {
        let Self { requests, decisions, failures, shed, webhooks, reload_failed } = self;
        let mut registry = Registry::with_prefix("safety_stack");
        registry.register("request_duration_seconds", "Time until a response's headers", requests.clone());
        registry.register("decisions", "Decisions by verdict", decisions.clone());
        registry.register("failures", "Failures of models, plugins and storage within decisions", failures.clone());
        registry.register("shed", "Requests refused for lack of room", shed.clone());
        registry.register("webhooks", "Attempts to announce an escalation", webhooks.clone());
        registry.register("reload_failed", "1 if the last reload failed", reload_failed.clone());

        for (name, help, value) in [
            ("connections", "Open connections", load.connections.load(Relaxed) as i64),
            ("requests_in_flight", "Requests that hold a place", load.usage.requests.load(Relaxed) as i64),
            ("bytes_in_flight", "Bytes of the large bodies among them", load.usage.bytes.load(Relaxed) as i64),
            ("generation", "1 at the start, and one more for each reload", generation.number as i64),
        ] {
            registry.register(name, help, ConstGauge::new(value));
        }
        let instances = generation.profiles().into_iter().flat_map(|profile| profile.stack.instances());
        let stack = &generation.default.stack;
        for (name, help, value) in [
            ("rejected", "Requests refused since no decision could be recorded", stack.rejections().count),
            ("unrecorded", "Decisions returned without a record", stack.unrecorded()),
            ("engine_traps", "Instances replaced since the last reload", instances.map(|load| load.traps).sum()),
        ] {
            registry.register(name, help, ConstCounter::new(value));
        }
        let mut page = String::new();
        text::encode(&mut page, &registry).map(|()| page)
    }
}
