//! The JSON APIs. Every reply that these tests get is also checked against the OpenAPI document.

mod append;
mod clients;
mod console;
mod constitutions;
mod contract;
mod decisions;
mod hosts;
mod litellm;
mod records;
mod reviews;
mod tools;
mod upkeep;

use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};

use crate::support::{CONFIG, Call, Key, Reply, Server, User};

const HOLD_REFUNDS: &str = r#"policy.patterns = [{ id = "refund", pattern = "refund", action = "escalate" }]"#;
const AGENT: &str = r#"policy.constitutions = ["agent_tools"]"#;

/// A server, as one key or no key sees it.
struct Client<'a> {
    server: &'a Server,
    key: Option<Key>,
    document: Value,
}

impl<'a> Client<'a> {
    async fn keyless(server: &'a Server) -> Self {
        Self { server, key: None, document: server.get("/openapi.json").reply().await.has_status(200).json() }
    }

    /// `flags` are those of `keys create`.
    async fn with_new_key(server: &'a Server, flags: &[&str]) -> Self {
        Self { key: Some(server.create_key(flags).await), ..Self::keyless(server).await }
    }

    async fn send(&self, method: Method, path: &str, adjust: impl FnOnce(RequestBuilder) -> RequestBuilder) -> Reply {
        let mut request = adjust(self.server.request(method.clone(), path));
        if let Some(key) = &self.key {
            request = request.bearer_auth(&key.secret);
        }
        let reply = request.reply().await;
        contract::check(&self.document, &method, path, &reply);
        reply
    }

    async fn get(&self, path: &str) -> Reply {
        self.send(Method::GET, path, |request| request).await
    }

    async fn post(&self, path: &str, body: impl ToString) -> Reply {
        self.send(Method::POST, path, |request| request.body(body.to_string())).await
    }

    async fn adjudicate(&self, request: Value) -> Value {
        self.post("/api/v1/pdp/adjudicate", request).await.has_status(200).json()
    }

    async fn trail(&self, request: Value) -> Value {
        self.post("/v1/audit", request).await.has_status(200).json()
    }

    /// The ids of a run's first records.
    async fn run(&self, run_id: &str) -> Vec<Value> {
        each(&self.trail(json!({"run_id": run_id})).await["events"], "/data/id")
    }
}

fn each(list: &Value, pointer: &str) -> Vec<Value> {
    list.as_array().unwrap().iter().map(|item| item.pointer(pointer).unwrap().clone()).collect()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is not a string"))
}

/// Kills the server, and starts another on its files.
fn restarted(server: Server) -> Server {
    let user: User = {
        let ended = server;
        ended.user
    };
    let config = std::fs::read_to_string(user.home.path().join(CONFIG)).unwrap();
    Server::start(user, &config, &["--offline"])
}

fn change_log(server: &Server, change: &str) {
    let log = rusqlite::Connection::open(server.user.home.path().join("data/audit.db")).unwrap();
    log.execute_batch(change).unwrap();
}
