//! The real `safety-stack serve` that keeps the hosts' records, and the binary's other commands.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use axum::body::{Body, Bytes};
use hyper::{Request, Response};
use reqwest::Client;
use safety_stack_guest_build::target_dir;
use serde_json::Value;
use tempfile::TempDir;

use crate::{DECISIONS_PATH, Program, client, json_response};

/// It runs offline, in a folder of its own, until this is dropped.
pub struct Server {
    /// Such as `http://127.0.0.1:4000`.
    pub url: String,
    /// Each has the scope `audit:append`, and so its own state and reviews.
    pub keys: Vec<String>,
    client: Client,
    _program: Program,
    home: TempDir,
}

impl Server {
    /// Starts one with so many keys.
    pub fn start(keys: usize) -> Result<Self> {
        let home = tempfile::tempdir()?;
        let create = ["keys", "create", "--json", "--scope", "audit:append", "--rate-limit", "0"];
        let key = |_| {
            let created: Value = serde_json::from_str(&run(home.path(), &create)?)?;
            Ok(created.get("key").and_then(Value::as_str).context("no key was printed")?.into())
        };
        let keys = (0..keys).map(key).collect::<Result<_>>()?;
        let mut program = Program::start(&mut binary(home.path(), &["serve", "--offline", "--listen", "127.0.0.1:0"]))?;
        let url = program.wait_for(|output| Some(output.split_once("Listening on ")?.1.split_once('\n')?.0.into()))?;
        Ok(Self { url, keys, client: client()?, _program: program, home })
    }

    /// Runs the binary on the server's data, and gives what it printed. It must succeed.
    pub fn run(&self, arguments: &[&str]) -> Result<String> {
        run(self.home.path(), arguments)
    }

    /// Writes a file for a command to read.
    pub fn write(&self, name: &str, content: &str) -> Result<()> {
        Ok(fs::write(self.home.path().join(name), content)?)
    }

    /// What `safety-stack bundle` makes of this configuration.
    pub fn bundle(&self, config: &str) -> Result<Vec<u8>> {
        self.write("bundled.toml", config)?;
        Ok(self.run(&["bundle", "--config", "bundled.toml"])?.into())
    }

    /// The log's records, once `audit verify` has passed it.
    pub fn verified_records(&self) -> Result<Vec<Value>> {
        self.run(&["audit", "verify"])?;
        self.run(&["audit", "export"])?.lines().map(|line| Ok(serde_json::from_str(line)?)).collect()
    }

    /// Passes on a host's request, for a [`Mock`](crate::Mock) that stands before the server in order to fail at will.
    pub async fn pass_on(&self, path: &str, request: Request<Bytes>) -> Result<Response<Body>> {
        let (mut head, body) = request.into_parts();
        head.headers.remove("host");
        let response = self.client.post(format!("{}{path}", self.url)).headers(head.headers).body(body).send().await?;
        json_response(response.status().as_u16(), response.bytes().await?)
    }
}

/// The variables with which a host reaches a server, and answers on the decisions route.
pub fn variables(server_url: &str, key: &str) -> BTreeMap<String, String> {
    let values = [("SERVER_URL", server_url), ("API_KEY", key), ("DECISIONS_PATH", DECISIONS_PATH)];
    values.map(|(name, value)| (format!("SAFETY_STACK_{name}"), value.into())).into()
}

/// The `safety-stack` that `cargo xtask test` builds.
pub fn binary_path() -> PathBuf {
    target_dir().join("release/safety-stack")
}

fn binary(home: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new(binary_path());
    // These two find the compiled engine.
    let kept = env::vars_os().filter(|(name, _)| name == "HOME" || name == "XDG_CACHE_HOME");
    command.args(arguments).current_dir(home).env_clear().envs(kept).env("SAFETY_STACK_DATA_DIR", "data");
    command
}

fn run(home: &Path, arguments: &[&str]) -> Result<String> {
    let output = binary(home, arguments).output().context("cannot run safety-stack; `cargo xtask test` builds it")?;
    ensure!(output.status.success(), "{arguments:?} failed: {}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?)
}
