//! A server's process, and what the system says that it uses.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result};
use safety_stack_guest_build::target_dir;
use tempfile::TempDir;

/// The name of the configuration in a server's folder.
pub const CONFIG: &str = "config.toml";
/// The unit of the times in `/proc`.
const TICK_SECONDS: f64 = 0.01;

/// Dropping it stops the process and deletes its folder.
pub struct Server {
    /// On loopback.
    pub address: SocketAddr,
    /// Has its data, and its `log`.
    pub folder: TempDir,
    /// The process.
    pub child: Child,
}

/// Not in the system's temporary folder, which may be in memory, where a sync is free.
pub fn folder_on_disk() -> Result<TempDir> {
    let parent = target_dir().join("tmp");
    fs::create_dir_all(&parent)?;
    Ok(tempfile::tempdir_in(parent)?)
}

impl Server {
    /// `safety-stack serve` with this configuration, an empty data directory and none of the caller's settings.
    pub fn safety_stack(config: &str) -> Result<Self> {
        Self::with_variables(config, &[])
    }

    /// The same, with these variables.
    pub fn with_variables(config: &str, variables: &[(&str, &str)]) -> Result<Self> {
        let folder = folder_on_disk()?;
        let log = folder.path().join("log");
        fs::write(folder.path().join(CONFIG), config)?;
        let mut child = command(folder.path(), &["serve", "--listen", "127.0.0.1:0"])
            .envs(variables.iter().copied())
            .stdout(Stdio::piped())
            .stderr(File::create(&log)?)
            .spawn()
            .context("could not start safety-stack, which `cargo xtask bench` builds")?;
        let mut line = String::new();
        BufReader::new(child.stdout.take().context("the server has no output")?).read_line(&mut line)?;
        let address = line.trim().strip_prefix("Listening on http://").and_then(|address| address.parse().ok());
        let failure = || format!("the server did not start: {}", fs::read_to_string(&log).unwrap_or_default());
        Ok(Self { address: address.with_context(failure)?, folder, child })
    }

    /// In user code and in the kernel, on all threads.
    pub fn cpu_seconds(&self) -> Result<f64> {
        let stat = proc_file(&self.child, "stat")?;
        let (_, fields) = stat.rsplit_once(") ").context("the process has no name")?;
        let ticks: Result<f64, _> = fields.split(' ').skip(11).take(2).map(str::parse::<f64>).sum();
        Ok(ticks? * TICK_SECONDS)
    }

    /// Its memory now.
    pub fn resident_mb(&self) -> Result<f64> {
        megabytes(&self.child, "VmRSS:")
    }

    /// The most memory that it has had.
    pub fn peak_mb(&self) -> Result<f64> {
        peak_mb(&self.child)
    }

    /// Sockets included.
    pub fn open_files(&self) -> Result<usize> {
        Ok(fs::read_dir(format!("/proc/{}/fd", self.child.id()))?.count())
    }
}

/// The most memory that a process has had.
pub fn peak_mb(process: &Child) -> Result<f64> {
    megabytes(process, "VmHWM:")
}

fn megabytes(process: &Child, field: &str) -> Result<f64> {
    let status = proc_file(process, "status")?;
    let value = status.lines().find_map(|line| line.strip_prefix(field)).context("the process has stopped")?;
    Ok(value.trim_end_matches("kB").trim().parse::<f64>()? * 1024.0 / 1e6)
}

fn proc_file(process: &Child, name: &str) -> Result<String> {
    Ok(fs::read_to_string(format!("/proc/{}/{name}", process.id()))?)
}

impl Drop for Server {
    fn drop(&mut self) {
        // These fail only if it has ended already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// The binary, with the [`CONFIG`] and the data in `folder`. `--binary=PATH` names another build.
pub fn command(folder: &Path, arguments: &[&str]) -> Command {
    let built = || target_dir().join("release/safety-stack");
    let mut command = Command::new(crate::option("binary").map_or_else(built, PathBuf::from));
    command.args(arguments).arg("--config").arg(folder.join(CONFIG)).env_clear();
    command.envs(std::env::vars_os().filter(|(name, _)| name == "HOME" || name == "XDG_CACHE_HOME"));
    command.env("SAFETY_STACK_DATA_DIR", folder.join("data"));
    command
}

/// Compiling the engine takes far more memory than serving, so a server that is measured must find it cached.
pub fn cache_compiled_code() -> Result<()> {
    Server::safety_stack("offline = true").map(drop)
}
