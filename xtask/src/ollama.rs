//! A private Ollama server that lives no longer than this process.

use std::env;
use std::fs::{self, File};
use std::io::{Read, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitCode, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use safety_stack_guest_build::{cache, conda};

use crate::process;

const VERSION: &str = "0.24.0";
const URL_VARIABLE: &str = "SAFETY_STACK_TEST_OLLAMA";
const START_TIMEOUT: Duration = Duration::from_secs(60);

/// Becomes the server, and leaves a watcher that stops it when standard input closes. The system
/// closes that pipe however xtask ends, even on a signal that runs no destructor.
const SERVE_UNTIL_INPUT_CLOSES: &str = r#"exec 3<&0; (read -r _ <&3; kill $$) & exec "$0" serve 3<&- </dev/null"#;

/// Installs Ollama unless an earlier run did, and returns the program's path.
pub fn install() -> Result<PathBuf> {
    let package = format!("ollama={VERSION}=cpu*");
    let prefix = cache::Entry::named(&format!("ollama-{VERSION}"))?
        .get_or_install(|prefix| conda::create_environment(prefix, &[&package]))?;
    Ok(prefix.join("bin/ollama"))
}

/// A running server on a loopback port of its own. Dropping it stops it.
pub struct Server {
    child: Child,
    program: PathBuf,
    home: PathBuf,
    address: SocketAddr,
}

impl Server {
    /// Starts a server that keeps its models, key and log under `home`, and waits until it answers.
    pub fn start(program: &Path, home: &Path) -> Result<Self> {
        let address = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?;
        let log_path = home.join("server.log");
        let log = File::create(&log_path).with_context(|| format!("could not create {}", log_path.display()))?;
        let child = isolated(Command::new("/bin/sh"), home, address)
            .args(["-c", SERVE_UNTIL_INPUT_CLOSES])
            .arg(program)
            .stdin(Stdio::piped())
            .stdout(log.try_clone()?)
            .stderr(log)
            .spawn()
            .context("could not start Ollama")?;
        let mut server = Self { child, program: program.to_owned(), home: home.to_owned(), address };
        let deadline = Instant::now() + START_TIMEOUT;
        while !server.answers() {
            if server.child.try_wait()?.is_some() || Instant::now() > deadline {
                let log = fs::read_to_string(&log_path).unwrap_or_default();
                bail!("Ollama did not start. Its log:\n{log}");
            }
            thread::sleep(Duration::from_millis(50));
        }
        Ok(server)
    }

    /// Ollama's own command line, pointed at this server.
    pub fn client(&self) -> Command {
        isolated(Command::new(&self.program), &self.home, self.address)
    }

    /// Runs `command` with this server's URL in its environment, then stops the server.
    pub fn run_beside(self, command: &mut Command) -> Result<ExitCode> {
        process::exit_code(command.env(URL_VARIABLE, format!("http://{}", self.address)))
    }

    fn answers(&self) -> bool {
        let ask_version = || {
            let mut stream = TcpStream::connect(self.address)?;
            stream.set_read_timeout(Some(Duration::from_secs(2)))?;
            let host = self.address;
            write!(stream, "GET /api/version HTTP/1.0\r\nHost: {host}\r\n\r\n")?;
            let mut reply = String::new();
            stream.read_to_string(&mut reply).map(|_| reply)
        };
        ask_version().is_ok_and(|reply| reply.contains("\"version\""))
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        drop(self.child.stdin.take());
        if let Err(error) = self.child.wait() {
            eprintln!("warning: could not wait for Ollama to stop: {error}");
        }
    }
}

/// Keeps the user's own Ollama settings, models and key out of the tests.
fn isolated(mut command: Command, home: &Path, address: SocketAddr) -> Command {
    for (name, _) in env::vars_os() {
        if name.to_string_lossy().starts_with("OLLAMA_") && name != "OLLAMA_DEBUG" {
            command.env_remove(name);
        }
    }
    command
        .env("HOME", home)
        .env("OLLAMA_HOST", address.to_string())
        .env("OLLAMA_MODELS", home.join("models"))
        .env("OLLAMA_NO_CLOUD", "1")
        // Another run may be using the same models.
        .env("OLLAMA_NOPRUNE", "1");
    command
}
