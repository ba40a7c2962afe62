//! Starts the real binary on a free loopback port, and calls it.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, ExitStatus};

use reqwest::{Client, ClientBuilder, Method, RequestBuilder};
use serde_json::Value;

use crate::calling::PATIENCE;
pub use crate::calling::{Call, Reply, eventually};
pub use crate::user::{ATTACK, Run, User};

/// The configuration file, in the user's folder.
pub const CONFIG: &str = "safety-stack.toml";
const LOG: &str = "server.log";

/// A running `safety-stack serve`, which is killed when this is dropped.
pub struct Server {
    /// Its folder and data directory, for files and for other commands.
    pub user: User,
    /// Such as `http://127.0.0.1:40123`.
    pub url: String,
    pub client: Client,
    process: Process,
}

struct Process(Child);

impl Server {
    /// An `--offline` server with this configuration and no keys.
    pub fn offline(config: &str) -> Self {
        Self::start(User::new(), config, &["--offline"])
    }

    /// Unless `config` says otherwise, the models' URL is a port at which nothing listens.
    pub fn start(user: User, config: &str, flags: &[&str]) -> Self {
        Self::start_with(user, config, |command| command.args(flags))
    }

    /// `adjust` adds flags and variables.
    pub fn start_with(user: User, config: &str, adjust: impl FnOnce(&mut Command) -> &mut Command) -> Self {
        user.write(CONFIG, config);
        let mut command = user.command(&["serve", "--listen", "127.0.0.1:0", "--config", CONFIG]);
        let log = user.home.path().join(LOG);
        let mut process = Process(adjust(&mut command).stderr(File::create(&log).unwrap()).spawn().unwrap());
        let mut line = String::new();
        BufReader::new(process.0.stdout.take().unwrap()).read_line(&mut line).unwrap();
        let Some(url) = line.trim().strip_prefix("Listening on ") else {
            panic!("the server did not start:\n{}", fs::read_to_string(log).unwrap());
        };
        Self { user, url: url.into(), client: client().tls_certs_only([]).build().unwrap(), process }
    }

    /// Runs `keys create` with these flags, and waits until the server knows the key.
    pub async fn create_key(&self, flags: &[&str]) -> Key {
        let key = Key::create(&self.user, &[&["--config", CONFIG], flags].concat());
        self.wait_for_log(&key.id).await;
        key
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.client.request(method, format!("{}{path}", self.url))
    }

    pub fn get(&self, path: &str) -> RequestBuilder {
        self.request(Method::GET, path)
    }

    pub fn post(&self, path: &str, body: &Value) -> RequestBuilder {
        self.request(Method::POST, path).header("content-type", "application/json").body(body.to_string())
    }

    /// What it has written to standard error so far.
    pub fn log(&self) -> String {
        fs::read_to_string(self.user.home.path().join(LOG)).unwrap()
    }

    pub async fn wait_for_log(&self, part: &str) {
        eventually(part, async || self.log().contains(part)).await;
    }

    /// Sends a signal, such as `HUP`.
    pub fn signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.process.0.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    /// Shuts it down gracefully, and asserts that it succeeds.
    pub async fn stop(&mut self) {
        self.signal("TERM");
        assert!(self.exit_status().await.success(), "{}", self.log());
    }

    pub async fn exit_status(&mut self) -> ExitStatus {
        eventually("the server's exit", async || self.process.0.try_wait().unwrap().is_some()).await;
        self.process.0.wait().unwrap()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

pub struct Key {
    pub id: String,
    pub secret: String,
}

impl Key {
    /// For a key that exists before its server starts.
    pub fn create(user: &User, flags: &[&str]) -> Self {
        let created = user.command(&["keys", "create", "--json"]).args(flags).exits(0).json();
        Self { id: created["id"].as_str().unwrap().into(), secret: created["key"].as_str().unwrap().into() }
    }
}

impl Reply {
    #[track_caller]
    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).unwrap_or_else(|| panic!("no {name} in {self:?}")).to_str().unwrap()
    }

    #[track_caller]
    pub fn has_status(self, status: u16) -> Self {
        assert_eq!(self.status, status, "{:.2000}", self.text);
        self
    }

    /// Asserts the status and the code in the service's own error body.
    #[track_caller]
    pub fn fails(self, status: u16, code: &str) -> Self {
        assert_eq!((self.status, self.json()["error"].as_str()), (status, Some(code)), "{:.2000}", self.text);
        self
    }
}

pub fn client() -> ClientBuilder {
    #[expect(deprecated, reason = "ring is the provider that this workspace builds")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    Client::builder().no_proxy().timeout(PATIENCE)
}
