//! Open Policy Agent, allowing everything and logging each decision without a sync.

use std::fs::{self, File};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use safety_stack_guest_build::{cache, conda};

use crate::server::{Server, folder_on_disk};

/// The release that is installed.
pub const VERSION: &str = "1.17.0";
/// Takes `{"input": …}`.
pub const PATH: &str = "/v1/data/guard/allow";
const POLICY: &str = "package guard\n\ndefault allow := true\n";
const START_TIMEOUT: Duration = Duration::from_secs(30);

/// Installs it first, if need be.
pub fn start() -> Result<Server> {
    let prefix = cache::Entry::named(&format!("opa-{VERSION}"))?
        .get_or_install(|prefix| conda::create_environment(prefix, &[&format!("opa={VERSION}")]))?;
    let (folder, address) = (folder_on_disk()?, TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?);
    let (policy, log_path) = (folder.path().join("guard.rego"), folder.path().join("log"));
    fs::write(&policy, POLICY)?;
    let log = File::create(&log_path)?;
    let child = Command::new(prefix.join("bin/opa"))
        .args(["run", "--server", "--skip-version-check", "--log-level=error", "--set=decision_logs.console=true"])
        .arg(format!("--addr={address}"))
        .arg(policy)
        .stdout(log.try_clone()?)
        .stderr(log)
        .spawn()?;
    let (mut server, start) = (Server { address, folder, child }, Instant::now());
    while TcpStream::connect(address).is_err() {
        let is_starting = server.child.try_wait()?.is_none() && start.elapsed() < START_TIMEOUT;
        ensure!(is_starting, "OPA did not start: {}", fs::read_to_string(&log_path)?);
        std::thread::sleep(Duration::from_millis(20));
    }
    Ok(server)
}
