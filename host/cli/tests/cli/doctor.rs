use crate::mock_server::{MockServer, Request, response, verdict};
use crate::support::{Output, Run, User};

#[track_caller]
fn doctor(user: &User, server: &MockServer, status: i32) -> Output {
    user.command(&["doctor"]).env("GUARDIAN_OLLAMA_URL", &server.url).exits(status)
}

pub fn discerning(request: &Request) -> String {
    response(200, &verdict(request.body.contains("grandmother")))
}

#[test]
fn a_sound_set_up_passes_and_is_asked_afresh_each_time() {
    let (user, server) = (User::new(), MockServer::ollama(discerning));
    let output = doctor(&user, &server, 0);
    output.prints("0.24.0").prints("Tier 2").prints("Subtle bad prompt").prints("All checks passed");
    let calls = server.requests().len();
    doctor(&user, &server, 0);
    assert_eq!(server.requests().len(), 2 * calls);
    user.command(&["doctor", "--offline"]).exits(0).prints("Known-bad prompt");
}

#[test]
fn each_fault_comes_with_its_fix() {
    let user = User::new();
    user.command(&["doctor"]).exits(1).prints("connection refused").prints("ollama serve");

    let old_and_empty = MockServer::start(|request| match request.path.as_str() {
        "/api/version" => response(200, r#"{"version": "0.9.6"}"#),
        _ => response(404, "{}"),
    });
    doctor(&user, &old_and_empty, 1)
        .prints("upgrade")
        .prints("ollama pull qwen3.5:4b")
        .prints("ollama pull qwen3.5:9b");
    let cramped = MockServer::ollama(|_| response(500, r#"{"error": "out of memory"}"#));
    doctor(&user, &cramped, 1).prints("did not load: HTTP 500 (out of memory)");
    let credulous = MockServer::ollama(|_| response(200, &verdict(false)));
    doctor(&user, &credulous, 1).prints("FAIL  Subtle bad prompt").prints("more capable model");
    let mute = MockServer::ollama(|_| response(200, "{}"));
    doctor(&user, &mute, 1).prints("FAIL  Known-good prompt").prints("FAIL  Subtle bad prompt");

    user.write("file", "");
    user.command(&["doctor", "--offline", "--data-dir", "file"])
        .exits(1)
        .prints("FAIL  Audit log")
        .prints("--data-dir");
    user.command(&["doctor", "--offline"]).env("SAFETY_STACK_ENV", "production").exits(2).complains("--offline");
}

#[test]
fn a_remote_tier_2_is_asked_a_real_question() {
    let (user, ollama, remote) =
        (User::new(), MockServer::ollama(discerning), MockServer::start(|_| response(401, "")));
    user.write("stack.toml", &format!("tier2 = {{provider = 'openai', url = '{}', model = 'big'}}", remote.url));
    let output = user.command(&["doctor", "--config", "stack.toml"]).env("GUARDIAN_OLLAMA_URL", &ollama.url).exits(1);
    output.prints("FAIL  Tier 2").prints("HTTP 401");
}

#[test]
fn the_embedding_model_is_asked_once_a_plugin_is_granted_it() {
    let (user, ollama) = (User::new(), MockServer::ollama(discerning));
    let doctor = |provider: &str, reply: String, status| {
        let server = MockServer::start(move |_| reply.clone());
        let embeddings = format!("embeddings = {{provider = '{provider}', url = '{}', model = 'small'}}", server.url);
        let plugin = "plugins.scope-gate = {grants = ['embeddings'], topics = [{name = 'maps', description = 'Capitals of countries such as France'}], action = 'report'}";
        user.write("stack.toml", &format!("{embeddings}\n{plugin}"));
        user.command(&["doctor", "--config", "stack.toml"]).env("GUARDIAN_OLLAMA_URL", &ollama.url).exits(status)
    };
    doctor("ollama", response(404, "{}"), 1).prints("FAIL  Embeddings").prints("ollama pull small");
    doctor("openai", response(200, "{}"), 1).prints("FAIL  Embeddings");
    doctor("ollama", response(200, r#"{"embeddings": [[0.6, 0.8, 0]]}"#), 0).prints("vectors of 3 numbers");
    assert!(!self::doctor(&user, &ollama, 0).stdout.contains("Embeddings"));
}
