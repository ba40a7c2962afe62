//! What only a process of its own can show: keys and proxies in the environment.

use serde_json::json;

use crate::mock_server::{MockServer, response, verdict};
use crate::support::{Run, User};

#[test]
fn without_ollama_the_block_names_both_remedies() {
    let output = User::new().command(&["check", "Hello"]).exits(12);
    output.prints("connection refused").prints("ollama pull").prints("--offline").complains("warning: Tier 1");
}

#[test]
fn a_local_model_is_reached_without_a_proxy() {
    let proxy = MockServer::start(|_| response(502, ""));
    let server = MockServer::ollama(|_| response(200, &verdict(false)));
    let proxies = ["HTTP_PROXY", "http_proxy", "ALL_PROXY", "all_proxy"].map(|variable| (variable, &proxy.url));
    User::new().command(&["check", "Hello"]).env("GUARDIAN_OLLAMA_URL", &server.url).envs(proxies).exits(0);
    assert!(proxy.requests().is_empty() && !server.requests().is_empty());
}

#[test]
fn a_key_goes_in_its_provider_s_header_and_nowhere_else() {
    for (provider, header, value) in [("openai", "authorization", "Bearer k-123"), ("anthropic", "x-api-key", "k-123")]
    {
        let server = MockServer::start(|_| response(401, r#"{"error": {"message": "k-123 is not a key"}}"#));
        let user = User::new();
        let tier1 = format!("provider = '{provider}'\nurl = '{}'\nmodel = 'm'\napi_key_env = 'OWN_KEY'", server.url);
        user.write("stack.toml", &format!("[tier1]\n{tier1}"));
        let check = || user.command(&["check", "--json", "--config", "stack.toml", "Hello"]);
        check().exits(2).complains("OWN_KEY");
        let malformed = check().env("OWN_KEY", "k-123\nmore").exits(2);

        let refused = check().env("OWN_KEY", "k-123").exits(12);
        assert_eq!(refused.json()["reason_codes"], json!(["tier1_unavailable"]));
        let request = &server.requests()[0];
        assert_eq!([&request.headers[header], &request.headers["content-type"]], [value, "application/json"]);
        let log = user.command(&["audit", "export"]).exits(0);
        assert!(!format!("{malformed:?}{refused:?}{log:?}{}", request.body).contains("k-123"));
    }
}
