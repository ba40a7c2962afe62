//! One configured filter. A VM may carry many.

use std::cell::Cell;

use safety_stack_embedded::engine::{Bundle, ModelLayer, SetupError};
use safety_stack_embedded::{Host, Keeps, Runtime, SHIPPED_PLUGINS, Service, unsupported};
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::abi::{self, Buffer, Denied};
use crate::alarms::Alarms;
use crate::metrics::Metrics;

const BUNDLE_VARIABLE: &str = "SAFETY_STACK_BUNDLE";
/// A filter with a prefix inherits this one, or the prefix would lift the production locks.
const ENVIRONMENT_VARIABLE: &str = "SAFETY_STACK_ENV";

/// The filter's `configuration`. Envoy's config dump shows it, so it has no place for a key.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Configuration {
    #[serde(default)]
    clusters: Clusters,
    bundle: Option<Box<RawValue>>,
    /// Gives each of the filters that share a VM its own variables.
    #[serde(default)]
    variable_prefix: String,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Clusters {
    server: Option<String>,
    guardian: Option<String>,
    tier1: Option<String>,
    tier2: Option<String>,
    embeddings: Option<String>,
}

impl Clusters {
    /// The service's key, and its value.
    fn of(&self, service: Service) -> (&'static str, Option<&str>) {
        let (key, cluster) = match service {
            Service::Server => ("server", &self.server),
            Service::Model(ModelLayer::Guardian) => ("guardian", &self.guardian),
            Service::Model(ModelLayer::Tier1) => ("tier1", &self.tier1),
            Service::Model(ModelLayer::Tier2) => ("tier2", &self.tier2),
            Service::Model(ModelLayer::Embeddings) => ("embeddings", &self.embeddings),
        };
        (key, cluster.as_deref().filter(|name| !name.is_empty()))
    }
}

pub struct Filter {
    pub id: u32,
    pub runtime: Runtime,
    pub response_bytes: usize,
    pub metrics: Metrics,
    pub alarms: Alarms,
    /// How many are under way.
    pub exchanges: Cell<usize>,
    /// Whether Envoy waits to delete it.
    pub is_draining: Cell<bool>,
    clusters: Clusters,
}

impl Filter {
    pub fn new(id: u32, configuration_size: usize) -> Result<Self, SetupError> {
        let configuration =
            abi::read(Buffer::Configuration, configuration_size).map_err(denied("its configuration"))?;
        let Configuration { clusters, bundle, variable_prefix } = serde_json::from_slice(&configuration)
            .map_err(|error| SetupError(format!("in the filter's `configuration`: {error}")))?;
        let environment = abi::environment().map_err(denied("its environment"))?;
        let shared = |name: &str| environment.get(name).filter(|_| name == ENVIRONMENT_VARIABLE);
        let variable = |name: &str| environment.get(&format!("{variable_prefix}{name}")).or(shared(name)).cloned();

        let absent = || SetupError(format!("give a bundle as `bundle`, or in {variable_prefix}{BUNDLE_VARIABLE}"));
        let bundle = bundle.map(|bundle| bundle.get().into()).or_else(|| variable(BUNDLE_VARIABLE));
        let bundle = Bundle::read(bundle.ok_or_else(absent)?.as_bytes())?;
        let proxy = &bundle.settings.proxy;
        let upstreams = [("proxy.upstream", &proxy.upstream), ("proxy.anthropic_upstream", &proxy.anthropic_upstream)];
        if let Some((key, _)) = upstreams.iter().find(|(_, url)| url.is_some()) {
            return Err(unsupported(key, "Envoy's routes choose the upstream"));
        }
        let response_bytes = proxy.response_bytes as usize;

        let (now, seed) = (abi::unix_seconds, abi::random().map_err(denied("randomness"))?);
        let host =
            Host { name: "envoy", variable: &variable, now, seed, plugins: SHIPPED_PLUGINS, keeps: Keeps::default() };
        let runtime = Runtime::new(bundle, host)?;
        for (service, url) in runtime.services() {
            if let (key, None) = clusters.of(service) {
                return Err(SetupError(format!("`clusters.{key}` must name the cluster that reaches {url}")));
            }
        }
        let metrics = Metrics::define().map_err(denied("metrics"))?;
        let (alarms, exchanges, is_draining) = Default::default();
        Ok(Self { id, runtime, response_bytes, metrics, alarms, exchanges, is_draining, clusters })
    }

    pub fn cluster(&self, service: Service) -> Option<&str> {
        self.clusters.of(service).1
    }
}

fn denied(what: &str) -> impl Fn(Denied) -> SetupError {
    move |_| SetupError(format!("Envoy denies the filter {what}"))
}
