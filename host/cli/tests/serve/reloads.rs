//! Reading the configuration again while serving.

use std::fs;

use serde_json::json;

use crate::probes::{HeldModel, in_background};
use crate::support::{CONFIG, Call, Key, Reply, Run, Server, User, eventually};

const BANK: &str = "server.watch_files = false\npolicy.constitutions = ['bank.yaml']\n";

fn forbid(user: &User, word: &str) {
    let rule = format!("{{id: words, text: No., type: NORMATIVE, detection_patterns: {{keywords: ['{word}']}}}}");
    user.write("bank.yaml", &format!("meta: {{id: bank, title: Bank}}\nrules: [{rule}]\n"));
}

fn forbidding(word: &str, config: &str) -> Server {
    let user = User::new();
    forbid(&user, word);
    Server::start(user, config, &["--offline"])
}

async fn reload(server: &Server) -> Reply {
    server.post("/api/v1/reload", &json!({})).reply().await
}

#[tokio::test]
async fn a_signal_a_request_or_a_changed_file_reloads() {
    let server = forbidding("apple", BANK);
    forbid(&server.user, "pear");
    assert_eq!(server.verdict("An apple").await, "block");
    server.signal("HUP");
    server.wait_for_metric("generation", 2).await;
    assert_eq!([server.verdict("An apple").await, server.verdict("A pear").await], ["allow", "block"]);

    server.user.write(CONFIG, &BANK.replace("false", "true"));
    assert_eq!(reload(&server).await.json(), json!({"generation": 3}));
    forbid(&server.user, "plum");
    eventually("the changed constitution", async || server.verdict("A plum").await == "block").await;
    server.user.write(CONFIG, "policy.constitutions = []");
    eventually("the changed settings", async || server.verdict("A plum").await == "allow").await;
}

#[tokio::test]
async fn a_bad_reload_changes_nothing_and_says_why() {
    let server = forbidding("apple", BANK);
    server.user.write("broken.yaml", "rules: [");
    server.user.write("broken.wasm", "abc");
    for (config, cause) in [
        ("policy = [", "line 1"),
        ("", "the configuration file is empty"),
        ("server.max_request = 1", "max_request"),
        ("server.max_requests = 1\npolicy.constitutions = ['broken.yaml']", "broken.yaml"),
        ("policy.plugins = ['broken.wasm']", "not WebAssembly"),
        ("server.tls = {certificate = 'c', key = 'k'}", "needs a restart"),
    ] {
        server.user.write(CONFIG, config);
        let failed = reload(&server).await.fails(422, "reload_failed");
        assert!(failed.text.contains(cause) && server.log().contains(cause), "{}", failed.text);
        assert_eq!(server.verdict("An apple").await, "block");
    }
    assert_eq!([server.metric("generation").await, server.metric("reload_failed").await], [Some(1.0); 2]);
    server.user.write(CONFIG, BANK);
    reload(&server).await.has_status(200);
    assert_eq!(server.metric("reload_failed").await, Some(0.0));
}

#[tokio::test]
async fn a_profile_s_first_key_gets_no_edit_that_is_not_in_force() {
    let server = forbidding("apple", BANK);
    forbid(&server.user, "pear");
    let key = server.create_key(&["--profile", "coding-agent", "--scope", "*"]).await;
    let judge = async |message| server.judge(message).bearer_auth(&key.secret).reply().await;
    judge("An apple").await.fails(503, "service_unavailable");
    assert!(server.log().contains("needs a reload"));

    server.post("/api/v1/reload", &json!({})).bearer_auth(&key.secret).reply().await.has_status(200);
    assert_eq!(judge("A pear").await.json()["decision"], "block");
}

#[tokio::test]
async fn a_change_that_cannot_be_taken_up_is_tried_once() {
    let server = Server::offline("");
    let config = server.user.home.path().join(CONFIG);
    fs::remove_file(&config).unwrap();
    fs::create_dir(&config).unwrap();
    server.wait_for_log("the reload failed").await;
    tokio::time::sleep(std::time::Duration::from_millis(1200)).await;
    assert_eq!(server.log().matches("the reload failed").count(), 1);
}

#[tokio::test]
async fn a_reload_takes_up_a_plugin_and_its_settings() {
    let server = Server::offline("server.watch_files = false");
    let question = "What is the best way to cook a mushroom risotto for dinner tonight?";
    assert_eq!(server.verdict(question).await, "allow");
    let topic = "name = 'banking'\nexamples = ['What is my account balance?', 'I want to transfer money']";
    server.user.write(CONFIG, &format!("[[plugins.scope-gate.topics]]\n{topic}"));
    reload(&server).await.has_status(200);
    assert_eq!(server.judge(question).reply().await.json()["reason_codes"], json!(["out_of_scope"]));
}

#[tokio::test]
async fn production_stays_locked() {
    let production = "server.watch_files = false\nenvironment = 'production'\n";
    let server = Server::start(User::new(), production, &[]);
    for (config, cause) in [
        (format!("{production}guardian.enabled = false"), "cannot be turned off in production"),
        (format!("{production}offline = true"), "cannot be turned off in production"),
        ("offline = true".into(), "cannot leave production"),
        ("environment = 'staging'".into(), "cannot leave production"),
    ] {
        server.user.write(CONFIG, &config);
        assert!(reload(&server).await.fails(422, "reload_failed").text.contains(cause), "{config}");
    }
    fs::remove_file(server.user.home.path().join(CONFIG)).unwrap();
    reload(&server).await.fails(422, "reload_failed");
    assert_eq!(server.verdict("Hello").await, "block");
}

#[tokio::test]
async fn no_request_is_lost_or_half_judged_across_reloads() {
    let server = forbidding("apple", BANK);
    let reloading = async {
        for word in ["pear", "apple"].repeat(3) {
            forbid(&server.user, word);
            reload(&server).await.has_status(200);
        }
    };
    let mut asked = 0;
    let asking = async {
        while server.metric("generation").await < Some(7.0) {
            assert_eq!(server.verdict("An apple and a pear").await, "block");
            asked += 1;
        }
    };
    tokio::join!(reloading, asking);
    assert_eq!(server.user.recorded_ids().len(), asked);
    server.user.command(&["audit", "verify"]).exits(0);
}

#[tokio::test]
async fn profiles_and_generations_share_a_model_s_bounds() {
    let (model, user) = (HeldModel::start(), User::new());
    let [plain, coder] = [&["--scope", "*"][..], &["--profile", "coding-agent"]].map(|flags| Key::create(&user, flags));
    let server = model.serve(user, "tier1.max_calls = 1\nguardian.max_calls = 1");
    let first = in_background(server.judge("One").bearer_auth(&plain.secret));
    model.is_asked().await;
    let second = in_background(server.judge("Two").bearer_auth(&coder.secret));
    server.signal("HUP");
    server.wait_for_log("reloaded").await;
    let third = in_background(server.judge("Three").bearer_auth(&plain.secret));
    let metrics = async || server.get("/metrics").bearer_auth(&plain.secret).reply().await.text;
    eventually("three requests", async || metrics().await.contains("requests_in_flight 3")).await;
    tokio::time::sleep(std::time::Duration::from_millis(300)).await;
    assert_eq!(model.chats(), 1);

    model.release();
    for reply in [first, second, third] {
        assert_eq!(reply.await.unwrap().json()["decision"], "allow");
    }
}
