//! A server's process, and what the system says that it uses.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result};
use tempfile::TempDir;

/// The unit of the times in `/proc`.
const TICK_SECONDS: f64 = 0.01;

/// Dropping it stops the process and deletes its folder.
pub struct Server {
    pub address: SocketAddr,
    pub folder: TempDir,
    pub child: Child,
}

/// Not in the system's temporary folder, which may be in memory, where a sync is free.
pub fn folder_on_disk() -> Result<TempDir> {
    fs::create_dir_all(env!("CARGO_TARGET_TMPDIR"))?;
    Ok(tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?)
}

impl Server {
    /// `safety-stack serve` with this configuration, an empty data directory and none of the caller's settings.
    pub fn safety_stack(config: &str) -> Result<Self> {
        Self::with_variables(config, &[])
    }

    pub fn with_variables(config: &str, variables: &[(&str, &str)]) -> Result<Self> {
        let (folder, binary) = (folder_on_disk()?, binary()?);
        let (config_path, log) = (folder.path().join("config.toml"), folder.path().join("log"));
        fs::write(&config_path, config)?;
        let mut child = Command::new(&binary)
            .args(["serve", "--listen", "127.0.0.1:0", "--config"])
            .arg(config_path)
            .env_clear()
            .envs(std::env::vars_os().filter(|(name, _)| name == "HOME" || name == "XDG_CACHE_HOME"))
            .env("SAFETY_STACK_DATA_DIR", folder.path().join("data"))
            .envs(variables.iter().copied())
            .stdout(Stdio::piped())
            .stderr(File::create(&log)?)
            .spawn()
            .with_context(|| format!("could not start {}: run `cargo build --release`", binary.display()))?;
        let mut line = String::new();
        BufReader::new(child.stdout.take().context("the server has no output")?).read_line(&mut line)?;
        let address = line.trim().strip_prefix("Listening on http://").and_then(|address| address.parse().ok());
        let failure = || format!("the server did not start: {}", fs::read_to_string(&log).unwrap_or_default());
        Ok(Self { address: address.with_context(failure)?, folder, child })
    }

    /// In user code and in the kernel, on all threads.
    pub fn cpu_seconds(&self) -> Result<f64> {
        let stat = self.proc_file("stat")?;
        let (_, fields) = stat.rsplit_once(") ").context("the process has no name")?;
        let ticks: Result<f64, _> = fields.split(' ').skip(11).take(2).map(str::parse::<f64>).sum();
        Ok(ticks? * TICK_SECONDS)
    }

    pub fn resident_mb(&self) -> Result<f64> {
        self.megabytes("VmRSS:")
    }

    pub fn peak_mb(&self) -> Result<f64> {
        self.megabytes("VmHWM:")
    }

    pub fn open_files(&self) -> Result<usize> {
        Ok(fs::read_dir(format!("/proc/{}/fd", self.child.id()))?.count())
    }

    fn megabytes(&self, field: &str) -> Result<f64> {
        let status = self.proc_file("status")?;
        let value = status.lines().find_map(|line| line.strip_prefix(field)).context("the server has stopped")?;
        Ok(value.trim_end_matches("kB").trim().parse::<f64>()? * 1024.0 / 1e6)
    }

    fn proc_file(&self, name: &str) -> Result<String> {
        Ok(fs::read_to_string(format!("/proc/{}/{name}", self.child.id()))?)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // These fail only if it has ended already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn binary() -> Result<PathBuf> {
    let built = || Some(Path::new(env!("CARGO_TARGET_TMPDIR")).parent()?.join("release/safety-stack"));
    crate::option("binary").map(PathBuf::from).or_else(built).context("name the server with --binary=PATH")
}

/// Compiling the engine takes far more memory than serving, so a server that is measured must find it cached.
pub fn cache_compiled_code() -> Result<()> {
    Server::safety_stack("offline = true").map(drop)
}
