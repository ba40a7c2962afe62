//! A PostgreSQL server of one's own, on a private socket and, if asked, on loopback. The benchmarks use it too.

use std::fs::{self, File};
use std::io::{Error, Result};
use std::net::TcpListener;
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use tempfile::TempDir;

/// Asked for on loopback only.
pub const PASSWORD: &str = "marzipan";
pub const SECRET: &str = "a secret for tests, which is long enough";
/// PostgreSQL refuses to run as root.
const NOBODY: u32 = 65_534;
const PATIENCE: Duration = Duration::from_secs(120);

/// Dropping it stops the server and deletes its files.
pub struct PostgresServer {
    folder: TempDir,
    programs: PathBuf,
    is_root: bool,
    port: u16,
    settings: Vec<String>,
    process: Option<Child>,
}

impl PostgresServer {
    /// On its socket alone. It does not sync, since no test cuts the power.
    pub fn start() -> Result<Self> {
        let mut server = Self::create(tempfile::tempdir()?)?.with("fsync=off");
        server.resume().map(|()| server)
    }

    /// It runs once it is [resumed](Self::resume).
    pub fn create(folder: TempDir) -> Result<Self> {
        let is_root = folder.path().metadata()?.uid() == 0;
        let settings = vec!["listen_addresses=".into(), format!("unix_socket_directories={}", folder.path().display())];
        let server = Self { folder, programs: programs()?, is_root, port: 5432, settings, process: None };
        server.hand_over(server.folder.path(), 0o700)?;
        server.write("password", PASSWORD.as_bytes())?;
        let mut initdb = server.command("initdb");
        initdb.args(["--username=owner", "--pwfile=password", "--auth-local=trust", "--auth-host=scram-sha-256"]);
        output(initdb.args(["--encoding=UTF8", "--no-locale", "--no-sync"])).map(|_| server)
    }

    /// `setting` is `NAME=VALUE`.
    pub fn with(mut self, setting: &str) -> Self {
        self.settings.push(setting.into());
        self
    }

    pub fn on_loopback(mut self) -> Result<Self> {
        self.port = TcpListener::bind("127.0.0.1:0")?.local_addr()?.port();
        Ok(self.with("listen_addresses=127.0.0.1"))
    }

    /// Writes a file that only the server can read, and gives its path.
    pub fn write(&self, name: &str, content: &[u8]) -> Result<PathBuf> {
        let path = self.folder.path().join(name);
        fs::write(&path, content).and_then(|()| self.hand_over(&path, 0o600)).map(|()| path)
    }

    pub fn url(&self) -> String {
        format!("postgres://owner@/postgres?host={}&port={}", self.folder.path().display(), self.port)
    }

    pub fn loopback_url(&self) -> String {
        format!("postgres://owner:{PASSWORD}@127.0.0.1:{}/postgres", self.port)
    }

    pub fn resume(&mut self) -> Result<()> {
        let log = self.folder.path().join("log");
        let mut postgres = self.command("postgres");
        postgres.args(self.settings.iter().flat_map(|setting| ["-c", setting.as_str()]));
        self.process = Some(postgres.stdout(Stdio::null()).stderr(File::create(&log)?).spawn()?);
        let started = Instant::now();
        while self.sql("SELECT").is_err() {
            let has_ended = self.process.as_mut().is_some_and(|process| !matches!(process.try_wait(), Ok(None)));
            if has_ended || started.elapsed() > PATIENCE {
                return Err(Error::other(format!("PostgreSQL did not start: {}", fs::read_to_string(&log)?)));
            }
            std::thread::sleep(Duration::from_millis(50));
        }
        Ok(())
    }

    /// Stops it as a crash would: nothing is finished, and the next start recovers from the write-ahead log.
    pub fn crash(&mut self) -> Result<()> {
        let Some(mut process) = self.process.take() else { return Ok(()) };
        output(self.command("pg_ctl").args(["stop", "--mode=immediate", "--no-wait"]))?;
        process.wait().map(drop)
    }

    /// Runs statements as the database's owner, and gives what they print.
    pub fn sql(&self, statements: &str) -> Result<String> {
        output(self.psql().args(["--command", statements]))
    }

    pub fn psql(&self) -> Command {
        let mut psql = self.command("psql");
        psql.args([
            "--no-psqlrc",
            "--quiet",
            "--tuples-only",
            "--no-align",
            "--set=ON_ERROR_STOP=1",
            "--dbname",
            &self.url(),
        ]);
        psql.env("PGOPTIONS", "-c search_path=safety_stack");
        psql
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(self.programs.join(program));
        command.current_dir(self.folder.path()).env_clear().stdin(Stdio::null());
        command.env("PGDATA", self.folder.path().join("data")).env("PGPORT", self.port.to_string()).env("LC_ALL", "C");
        if self.is_root {
            command.uid(NOBODY).gid(NOBODY);
        }
        command
    }

    fn hand_over(&self, path: &Path, mode: u32) -> Result<()> {
        fs::set_permissions(path, fs::Permissions::from_mode(mode))?;
        if self.is_root { chown(path, Some(NOBODY), Some(NOBODY)) } else { Ok(()) }
    }
}

impl Drop for PostgresServer {
    fn drop(&mut self) {
        // This fails only if it has ended already.
        let _ = self.crash();
    }
}

/// Debian keeps the server's programs off the path.
fn programs() -> Result<PathBuf> {
    let debian =
        fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten().map(|version| version.path().join("bin"));
    let path = std::env::var_os("PATH").unwrap_or_default();
    let found = debian.chain(std::env::split_paths(&path)).find(|folder| folder.join("initdb").exists());
    found.ok_or_else(|| Error::other("PostgreSQL's server is not installed. On Debian: apt-get install postgresql"))
}

fn output(command: &mut Command) -> Result<String> {
    let output = command.output()?;
    if !output.status.success() {
        return Err(Error::other(format!("{command:?}: {}", String::from_utf8_lossy(&output.stderr))));
    }
    Ok(String::from_utf8_lossy(&output.stdout).trim().into())
}
