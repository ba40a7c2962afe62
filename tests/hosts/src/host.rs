//! What the suites ask of a host.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use safety_stack_engine::Bundle;
use safety_stack_guest_build::target_dir;

/// The value of `SAFETY_STACK_DECISIONS_PATH` in every deployment that the harness makes.
pub const DECISIONS_PATH: &str = "/decisions";

/// One configuration of a host.
#[derive(Clone, Debug, Default)]
pub struct Deployment {
    /// As `safety-stack bundle` writes it. It names no upstream, and may be one that the host must refuse.
    pub bundle: Vec<u8>,
    /// The host's environment variables, or whatever stands for them.
    pub variables: BTreeMap<String, String>,
    /// The origin of the API to be guarded, such as `http://127.0.0.1:4000`. It gets the client's own path.
    pub upstream: Option<String>,
}

impl Deployment {
    /// The bundle, for a host that finds its upstream in `proxy.upstream`. One that cannot be read stays as it is.
    pub fn bundle_with_upstream(&self) -> Result<Vec<u8>> {
        let (Some(upstream), Ok(mut bundle)) = (&self.upstream, Bundle::read(&self.bundle)) else {
            return Ok(self.bundle.clone());
        };
        bundle.settings.proxy.upstream = Some(format!("{upstream}/v1"));
        Ok(bundle.to_bytes()?)
    }

    /// The ports on 127.0.0.1 of its models and its server, for a host that must be told whom it may call.
    pub fn service_ports(&self) -> BTreeSet<u16> {
        let bundle = String::from_utf8_lossy(&self.bundle);
        let texts = self.variables.values().map(String::as_str).chain([&*bundle]);
        let rests = texts.flat_map(|text| text.split("http://127.0.0.1:").skip(1));
        rests.filter_map(|rest| rest.split(|next: char| !next.is_ascii_digit()).next()?.parse().ok()).collect()
    }
}

/// A place where the engine runs. Its methods block, and are never called from asynchronous code.
pub trait Host: Sync {
    /// In lower case, such as `envoy`.
    fn name(&self) -> &'static str;

    /// Whether it guards an upstream, besides giving decisions.
    fn proxies(&self) -> bool {
        true
    }

    /// Starts all of them, in one process if it can: there may be some hundreds. An error is a fault of the test's own.
    fn start(&self, deployments: &[Deployment]) -> Result<Running>;
}

/// Deployments that a host has started. Dropping this stops them.
pub struct Running {
    /// For each, in order: its base URL, with no slash at the end, or the text of its refusal to start.
    ///
    /// `POST BASE/decisions/check` and `/scan` answer as `docs/hosts/README.md` says: 200 with the decision, or 503
    /// with the cause of a rejection. A proxying host also guards `BASE/v1/...`.
    pub urls: Vec<Result<String, String>>,
    /// Processes and folders that must live as long.
    pub keep: Box<dyn Send>,
}

/// A file or folder that `cargo xtask dist` has built.
pub fn artifact(name: &str) -> Result<PathBuf> {
    let path = target_dir().join("dist").join(name);
    ensure!(path.exists(), "{} is missing; build it with `cargo xtask dist`", path.display());
    Ok(path)
}
