//! API keys: the commands, and what a server makes of them.

use std::fs;

use serde_json::json;

use crate::mock_server::{MockServer, response};
use crate::probes::ADJUDICATE;
use crate::support::{CONFIG, Call, Key, Run, Server, User, eventually};

const MAIL: &str = "Mail me at ana@example.com";

#[test]
fn a_key_is_shown_once_and_only_its_digest_is_kept() {
    let user = User::new();
    user.command(&["keys", "list"]).exits(2).complains("no data directory");
    let created = user.command(&["keys", "create", "--name", "ci \u{1b}[2J"]).exits(0);
    let secret = created.stdout.trim();
    let listed = user.command(&["keys", "list", "--json"]).exits(0);
    let scopes = json!(["pdp:adjudicate", "safety:evaluate", "constitutions:read", "proxy", "fetch"]);
    assert_eq!((&listed.json()["scopes"], &listed.json()["rate_limit"]), (&scopes, &json!(6000)));
    let page = user.command(&["keys", "list"]).exits(0);
    assert!(!page.prints("active").stdout.contains('\u{1b}'));

    let stored = fs::read(user.home.path().join("data/keys.db")).unwrap();
    let everything = [String::from_utf8_lossy(&stored).into(), listed.stdout, page.stdout, created.stderr].concat();
    assert!(!everything.contains(secret.rsplit('_').next().unwrap()));

    assert!(!user.command(&["keys", "revoke", "ssk_mistyped"]).exits(2).stderr.contains("mistyped"));
    user.command(&["keys", "revoke", secret]).exits(0).prints("Revoked");
    user.command(&["keys", "list"]).exits(0).prints("revoked");
    user.command(&["keys", "create", "--scope", "admin"]).exits(2).complains("reviews:resolve");
    user.command(&["keys", "create", "--profile", "coding-agnet"]).exits(2).complains("coding-agent");
}

#[tokio::test]
async fn any_key_passes_until_the_first_is_made_and_then_never_again() {
    let mut server = Server::offline("");
    server.judge("Hello").bearer_auth("anything").reply().await.has_status(200);
    server.judge("Hello").bearer_auth("ssk_from_elsewhere").reply().await.fails(401, "invalid_api_key");

    let key = server.create_key(&[]).await;
    let refused = server.judge("Hello").reply().await.fails(401, "api_key_required");
    assert_eq!(refused.header("www-authenticate"), "Bearer");
    server.judge("Hello").bearer_auth("anything").reply().await.fails(401, "invalid_api_key");
    let bearer = format!("bearer {}", key.secret);
    for (name, value) in [("authorization", &bearer), ("x-api-key", &key.secret), ("x-safety-stack-key", &key.secret)] {
        server.judge("Hello").header(name, value).reply().await.has_status(200);
    }
    server.get("/health").reply().await.has_status(200);

    server.user.command(&["keys", "revoke", &key.id]).exits(0);
    eventually("revocation", async || server.judge("Hello").bearer_auth(&key.secret).reply().await.status == 401).await;
    server.judge("Hello").reply().await.fails(401, "api_key_required");

    server.stop().await;
    let restarted = Server::start(server.user, "", &["--offline"]);
    restarted.judge("Hello").reply().await.fails(401, "api_key_required");
}

#[tokio::test]
async fn a_new_key_works_at_once_under_its_own_profile() {
    let server = Server::offline("");
    let plain = Key::create(&server.user, &[]);
    let coder = Key::create(&server.user, &["--profile", "Coding-Agent"]);
    for (key, verdict) in [(&coder, "allow"), (&plain, "modify")] {
        assert_eq!(server.judge(MAIL).bearer_auth(&key.secret).reply().await.json()["decision"], verdict);
    }
    assert_eq!(server.user.recorded_ids().len(), 2);
}

#[tokio::test]
async fn a_key_whose_profile_is_missing_gets_no_other() {
    let user = User::new();
    user.write("other.toml", "[profiles.bank]");
    let (lost, plain) = (Key::create(&user, &["--config", "other.toml", "--profile", "bank"]), Key::create(&user, &[]));
    let server = Server::start(user, "", &["--offline"]);
    let status = async |key: &Key| server.judge("Hello").bearer_auth(&key.secret).reply().await.status;
    assert_eq!((status(&lost).await, status(&plain).await), (503, 200));

    server.user.write(CONFIG, "[profiles.bank]");
    eventually("the profile", async || status(&lost).await == 200).await;
    server.user.write(CONFIG, "[profiles.bnak]");
    server.wait_for_log("an API key is bound to the profile `bank`").await;
    assert_eq!(status(&lost).await, 200);
}

#[tokio::test]
async fn scopes_expiry_and_rate_are_each_key_s_own() {
    let server = Server::offline("");
    let watcher = server.create_key(&["--scope", "safety:metrics"]).await;
    let limited = server.create_key(&["--rate-limit", "3"]).await;
    let brief = server.create_key(&["--scope", "*", "--rate-limit", "0", "--expires-in", "1s"]).await;

    server.get("/metrics").bearer_auth(&watcher.secret).reply().await.has_status(200);
    server.judge("Hello").bearer_auth(&watcher.secret).reply().await.fails(403, "insufficient_scope");
    for request in [server.get("/metrics"), server.post("/api/v1/reload", &json!({}))] {
        request.bearer_auth(&limited.secret).reply().await.fails(403, "insufficient_scope");
    }

    let last = server.judge("Hello").bearer_auth(&limited.secret).reply().await.has_status(200);
    assert_eq!([last.header("x-ratelimit-limit"), last.header("x-ratelimit-remaining")], ["3", "0"]);
    let refused = server.judge("Hello").bearer_auth(&limited.secret).reply().await.fails(429, "rate_limit_exceeded");
    let wait: u64 = refused.header("retry-after").parse().unwrap();
    assert!((1..=20).contains(&wait) && refused.json()["retry_after"] == wait);
    server.get("/metrics").bearer_auth(&watcher.secret).reply().await.has_status(200);

    let expired =
        async || server.judge("Hello").bearer_auth(&brief.secret).reply().await.json()["error"] == "expired_api_key";
    eventually("expiry", expired).await;
}

#[tokio::test]
async fn the_proxy_takes_our_key_from_its_own_header_only() {
    let provider = MockServer::start(|_| response(200, "{}"));
    let server = Server::start(User::new(), "", &["--offline", "--upstream", &provider.url]);
    let key = server.create_key(&["--scope", "safety:evaluate"]).await;
    let chat = || server.post("/v1/chat/completions", &json!({"model": "m", "messages": []}));
    chat().bearer_auth("the provider's").reply().await.has_status(401);
    chat().bearer_auth("the provider's").header("x-safety-stack-key", &key.secret).reply().await.has_status(403);
    // It would otherwise be sent on to the provider.
    let misplaced = chat().bearer_auth(&key.secret).header("x-safety-stack-key", &key.secret).reply().await;
    assert!(misplaced.has_status(401).text.contains("X-Safety-Stack-Key only"));
    assert!(provider.requests().is_empty());
}

#[tokio::test]
async fn a_lost_or_broken_store_never_opens_the_server() {
    let server = Server::offline("");
    let key = server.create_key(&[]).await;
    let path = server.user.home.path().join("data/keys.db");
    let stored = fs::read(&path).unwrap();
    let becomes = async |status| {
        let has_it = async || server.judge("Hello").bearer_auth(&key.secret).reply().await.status == status;
        eventually(&format!("the status {status}"), has_it).await;
    };

    fs::write(&path, "This is no database. ".repeat(100)).unwrap();
    becomes(503).await;
    server.get("/ready").reply().await.fails(503, "service_unavailable");
    fs::write(&path, stored).unwrap();
    becomes(200).await;
    fs::remove_file(&path).unwrap();
    becomes(401).await;
    server.post(ADJUDICATE, &json!({})).reply().await.fails(401, "api_key_required");
}
