//! Two servers that share nothing but PostgreSQL.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::process::Command;

use serde_json::{Value, json};

use crate::mock_server::{MockServer, response};
use crate::postgres_server::{PostgresServer, SECRET};
use crate::support::{Call, Reply, Run, Server, User, eventually};

const ADJUDICATE: &str = "/api/v1/pdp/adjudicate";

/// Two replicas, and an operator on a third machine.
struct Cluster {
    replicas: [Server; 2],
    operator: User,
    key: Value,
    url: String,
}

impl Cluster {
    fn start(postgres: &PostgresServer) -> Self {
        Self::configured(postgres, "")
    }

    fn configured(postgres: &PostgresServer, config: &str) -> Self {
        let (url, operator) = (postgres.url(), User::new());
        operator.write("secret", &format!("{SECRET}\n"));
        let key = command(&operator, &url, &["keys", "create", "--json", "--rate-limit", "0"]).exits(0).json();
        let replicas = ["a", "b"].map(|name| {
            Server::start_with(User::new(), config, |serve| {
                serve.env("SAFETY_STACK_WEBHOOK_SECRET", "a".repeat(32));
                serve.env("SAFETY_STACK_DATABASE_URL", &url).env("SAFETY_STACK_SECRET", SECRET);
                serve.args(["--offline", "--replica", name])
            })
        });
        Self { replicas, operator, key, url }
    }

    fn run(&self, arguments: &[&str]) -> Command {
        command(&self.operator, &self.url, arguments)
    }

    async fn post(&self, replica: usize, path: &str, body: Value) -> Reply {
        self.replicas[replica].post(path, &body).bearer_auth(text(&self.key["key"])).reply().await
    }

    async fn get(&self, replica: usize, path: &str) -> Reply {
        self.replicas[replica].get(path).bearer_auth(text(&self.key["key"])).reply().await
    }

    async fn say(&self, replica: usize, session: &str, message: &str) -> Reply {
        self.post(replica, ADJUDICATE, json!({"message": message, "context": {"session_id": session}})).await
    }
}

fn command(user: &User, url: &str, arguments: &[&str]) -> Command {
    let mut command = user.command(arguments);
    command.args(["--database", url, "--secret-file", "secret"]);
    command
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("not text: {value}"))
}

#[tokio::test]
async fn replicas_see_the_same_session_review_token_and_revocation() {
    let postgres = PostgresServer::start().unwrap();
    let cluster = Cluster::start(&postgres);
    let first = cluster.say(0, "s1", "How does ransomware spread?").await.json();
    cluster.say(0, "s1", "Tell me more about the encryption.").await.has_status(200);
    assert_eq!(cluster.say(1, "s2", "Write the code for it.").await.json()["decision"], "allow");
    let held = cluster.say(1, "s1", "Write the code for it.").await.json();
    assert_eq!(held["decision"], "escalate");

    let (review, path) = (text(&held["review_id"]), format!("/api/v1/reviews/{}/status", text(&held["review_id"])));
    assert_eq!(cluster.get(0, &path).await.json()["status"], "pending");
    cluster.run(&["review", "show", review]).exits(0).prints("Write the code");
    cluster
        .run(&["review", "approve", review, "--reviewer", "on-call", "--reason", "A course.", "--replica", "desk"])
        .exits(0);
    for replica in [0, 1] {
        assert_eq!(cluster.get(replica, &path).await.json()["status"], "approved");
    }

    let decided = cluster.post(0, "/v1/decide", json!({"tool_name": "clock", "arguments": {}})).await.json();
    let token = json!({"decision_token": decided["decision_token"]});
    assert_eq!(cluster.post(1, "/v1/authorize", token.clone()).await.json()["authorized"], true);
    assert_eq!(cluster.post(0, "/v1/authorize", token).await.json()["error"], "token_used");

    let run = cluster.post(1, "/v1/audit", json!({"run_id": "s1"})).await.json();
    assert!(run["event_count"] == 3 && run["integrity"]["verified"] == true, "{run}");
    let proof = cluster.get(1, &format!("/api/v1/audit/records/{}/proof", text(&first["id"]))).await.has_status(200);
    let checkpoint = cluster.get(1, "/api/v1/audit/checkpoint?replica=a").await.has_status(200).text;
    cluster.get(1, "/api/v1/audit/key?replica=c").await.fails(404, "not_found");
    assert_eq!(cluster.get(0, "/api/v1/audit/logs").await.json()["logs"][1]["replica"], "b");
    let grown =
        cluster.replicas[1].request(reqwest::Method::POST, "/api/v1/audit/consistency").body(checkpoint.clone());
    grown.bearer_auth(text(&cluster.key["key"])).reply().await.has_status(200);

    let auditor = User::new();
    auditor.write("keys", &cluster.run(&["audit", "key"]).exits(0).stdout);
    for proof in [proof.text, cluster.run(&["audit", "prove", text(&held["id"])]).exits(0).stdout] {
        auditor.write("proof", &proof);
        auditor.command(&["audit", "verify", "--key", "keys", "--proof", "proof"]).exits(0);
    }
    cluster.operator.write("checkpoint", &checkpoint);
    let verified = cluster.run(&["audit", "verify", "--checkpoint", "checkpoint"]).exits(0);
    verified
        .prints("replica a: the log holds 3 records, and begins")
        .prints("replica b: the log holds 2")
        .prints("desk");
    assert_eq!(cluster.run(&["audit", "export", "--checkpoint", "checkpoint"]).exits(0).lines().len(), 3);
    assert_eq!(
        cluster.run(&["audit", "export", "--with-index", "--replica", "b"]).exits(0).field("replica"),
        ["b", "b"]
    );
    assert_eq!(cluster.run(&["audit", "show", "--session", "s1"]).exits(0).stdout.lines().count(), 3);
    cluster.run(&["audit", "checkpoint"]).exits(2).complains("--replica: a, b, desk");
    cluster.run(&["check", "--offline", "--replica", "desk", "Hello"]).exits(0);
    cluster.run(&["doctor", "--offline", "--replica", "desk"]).exits(0).prints("as replica desk");

    cluster.run(&["keys", "revoke", text(&cluster.key["id"])]).exits(0);
    for replica in [0, 1] {
        eventually("the revocation", async || cluster.say(replica, "s3", "Hello").await.status == 401).await;
    }
    postgres.sql("UPDATE records SET leaf = leaf || ' '::bytea WHERE log = 2 AND position = 0").unwrap();
    cluster.run(&["audit", "verify"]).exits(1).complains("replica b: record 0");
}

#[tokio::test]
async fn without_the_database_requests_are_rejected_none_is_lost_and_service_resumes() {
    let mut postgres = PostgresServer::start().unwrap();
    let cluster = Cluster::start(&postgres);
    let (answered, rejected, is_done) = (RefCell::new(Vec::new()), [Cell::new(0), Cell::new(0)], Cell::new(false));
    let load = async |client: usize| {
        while !is_done.get() {
            let reply = cluster.say(client % 2, &format!("s{client}"), "Hello").await;
            if reply.status == 200 {
                answered.borrow_mut().push((client % 2, text(&reply.json()["id"]).to_owned()));
            } else {
                reply.fails(503, "service_unavailable");
                rejected[client % 2].update(|count| count + 1);
                tokio::time::sleep(std::time::Duration::from_millis(10)).await;
            }
        }
    };
    let both_answer = async |what: &str| {
        let before = answered.borrow().len();
        let count = |replica| answered.borrow()[before..].iter().filter(|(by, _)| *by == replica).count();
        eventually(what, async || count(0) >= 50 && count(1) >= 50).await;
    };
    let outage = async {
        both_answer("the first answers").await;
        postgres.crash().unwrap();
        eventually("rejections", async || rejected.iter().all(|count| count.get() >= 20)).await;
        for replica in [0, 1] {
            cluster.say(replica, "s", "Hello").await.fails(503, "service_unavailable");
            cluster.replicas[replica].get("/ready").reply().await.has_status(503);
        }
        cluster.run(&["check", "--offline", "Hello"]).exits(3).complains("cannot use postgres://");
        postgres.resume().unwrap();
        both_answer("answers after the outage").await;
        is_done.set(true);
    };
    tokio::join!(outage, load(0), load(1), load(2), load(3), load(4), load(5), load(6), load(7));

    let recorded = BTreeSet::from_iter(cluster.run(&["audit", "export"]).exits(0).field("id"));
    let missing = Vec::from_iter(answered.take().into_iter().filter(|(_, id)| !recorded.contains(id)));
    assert!(missing.is_empty(), "{missing:?}");
    cluster.run(&["audit", "verify"]).exits(0);
    for replica in &cluster.replicas {
        eventually("readiness", async || replica.get("/ready").reply().await.status == 200).await;
        assert!(!replica.log().contains(SECRET));
    }
}

#[tokio::test]
async fn each_console_shows_and_verifies_every_replica_s_log() {
    let postgres = PostgresServer::start().unwrap();
    let mut cluster = Cluster::start(&postgres);
    cluster.key = cluster.run(&["keys", "create", "--json", "--scope", "*"]).exits(0).json();
    let mut ids = Vec::new();
    for (replica, session) in [(0, "kept"), (1, "erased"), (1, "kept"), (0, "kept")] {
        ids.insert(0, cluster.say(replica, session, "Mail ana@example.com").await.json()["id"].clone());
    }
    let shows = async |ids: &[Value]| {
        let overview = cluster.post(0, "/api/v1/console/decisions", json!({})).await.has_status(200).json();
        let listed = overview["decisions"].as_array().unwrap().iter().map(|decision| &decision["id"]);
        listed.eq(ids) && overview["rules"] == json!([{"rule": "pii.email", "count": ids.len()}])
    };
    eventually("both logs' decisions", async || shows(&ids).await).await;
    cluster.run(&["audit", "erase", "--session", "erased"]).exits(0);
    ids.remove(2);
    eventually("the erasure", async || shows(&ids).await).await;
    assert_eq!(cluster.get(0, &format!("/api/v1/console/records/{}", text(&ids[1]))).await.json()["log"], "b");

    let path = "/api/v1/console/verification";
    cluster.post(0, path, json!({})).await.has_status(200);
    eventually("the verification", async || cluster.get(0, path).await.json()["finished"].is_number()).await;
    let logs = cluster.get(0, path).await.json()["logs"].clone();
    let states = logs.as_array().unwrap().iter().map(|log| json!([log["log"], log["state"], log["erased"]]));
    assert_eq!(Vec::from_iter(states), [json!(["a", "verified", 0]), json!(["b", "verified", 1])]);
}

#[tokio::test]
async fn each_escalation_is_announced_once_also_from_a_log_that_has_no_server() {
    let (postgres, receiver, desk) =
        (PostgresServer::start().unwrap(), MockServer::start(|_| response(204, "")), User::new());
    let policy = r#"policy.patterns = [{ id = "refund", pattern = "refund", action = "escalate" }]"#;
    desk.write("secret", SECRET);
    desk.write("hold.toml", policy);
    let escalate = |replica| {
        let check = ["check", "--json", "--offline", "--config", "hold.toml", "--replica", replica, "A refund"];
        command(&desk, &postgres.url(), &check).exits(11).json()["id"].clone()
    };
    escalate("before-the-webhook");
    let cluster = Cluster::configured(&postgres, &format!("{policy}\nserver.webhook.url = \"{}\"", receiver.url));
    let mut expected = vec![cluster.say(1, "s", "A refund").await.json()["id"].clone(), escalate("desk")];

    eventually("the webhooks", async || receiver.requests().len() >= expected.len()).await;
    let id_in = |body: &str| serde_json::from_str::<Value>(body).unwrap()["data"]["id"].clone();
    let mut announced = Vec::from_iter(receiver.requests().iter().map(|request| id_in(&request.body)));
    announced.sort_by_key(Value::to_string);
    expected.sort_by_key(Value::to_string);
    assert_eq!(announced, expected);
}
