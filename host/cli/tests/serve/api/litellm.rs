//! LiteLLM's guardrail API.

use safety_stack_guest_build::{python, workspace_root};
use serde_json::{Value, json};

use super::{AGENT, Client, HOLD_REFUNDS, change_log, text};
use crate::mock_server::{MockServer, response, verdict};
use crate::support::{ATTACK, Run, Server, User};

const ROUTE: &str = "/beta/litellm_basic_guardrail_api";
const LAUNCH_CODE: &str = r#"policy.patterns = [{ id = "code", pattern = "tangerine-falcon", action = "block" }]"#;
const PROSE: &str = "The ferry leaves Málaga at nine, and the crossing takes about two hours in calm weather 🌊. ";

impl Client<'_> {
    async fn guard(&self, request: impl ToString) -> Value {
        self.post(ROUTE, request).await.has_status(200).json()
    }

    async fn refuses(&self, request: impl ToString, cause: &str) {
        let reply = self.guard(request).await;
        assert!(reply["action"] == "BLOCKED" && text(&reply["blocked_reason"]).contains(cause), "{cause}: {reply}");
    }

    /// What LiteLLM may send of an answer that has come so far.
    async fn released(&self, so_far: &str) -> String {
        let reply = self.guard(json!({"input_type": "response", "texts": [so_far], "litellm_call_id": "c1"})).await;
        let edited = reply["texts"][0].as_str().unwrap_or(so_far);
        let held = usize::try_from(reply["stream_holdback_chars"][0].as_u64().unwrap()).unwrap();
        edited.chars().take(edited.chars().count() - held).collect()
    }
}

#[tokio::test]
#[ignore = "installs litellm"]
async fn a_real_litellm_blocks_and_masks() {
    let programs = python::programs(&["tests/clients/litellm/requirements.txt"]).unwrap();
    let server = Server::offline(&format!("{AGENT}\n{LAUNCH_CODE}"));
    let key = server.create_key(&["--scope", "pdp:adjudicate"]).await;
    let clients = workspace_root().join("tests/clients");
    let mut tests = server.user.program(programs.join("python"));
    tests.arg("-B").arg(clients.join("litellm/test_litellm.py")).env("PYTHONPATH", clients.join("proxy"));
    tests.env("SAFETY_STACK_URL", &server.url).env("SAFETY_STACK_KEY", key.secret).exits(0).complains("\nOK\n");
}

#[tokio::test]
async fn edits_return_to_their_texts_or_block() {
    let server = Server::offline("");
    let client = Client::keyless(&server).await;
    let messages = json!([
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": [{"type": "text", "text": "I am ana@example.com"}]},
        {"role": "user", "content": "I am ana@example.com"},
    ]);
    let with = |texts: &[&str]| json!({"input_type": "request", "texts": texts, "structured_messages": messages});
    let texts = ["Be brief.", "I am ana@example.com", "cc bo@example.org", "I am ana@example.com"];
    let edited = ["Be brief.", "I am [EMAIL_2]", "cc [EMAIL_1]", "I am [EMAIL_2]"];
    assert_eq!(client.guard(with(&texts)).await, json!({"action": "GUARDRAIL_INTERVENED", "texts": edited}));
    client.refuses(with(&texts[..2]), "edits that LiteLLM cannot make").await;
    assert_eq!(client.guard(json!({"input_type": "request", "texts": ["Hi"]})).await, json!({"action": "NONE"}));
}

#[tokio::test]
async fn nothing_passes_unread() {
    let server = Server::offline("");
    let client = Client::keyless(&server).await;
    let call = json!({"id": "1", "function": {"name": "note", "arguments": json!({"text": ATTACK}).to_string()}});
    let harmless = json!({"id": "1", "function": {"name": "note", "arguments": "{}"}});
    let messages = json!([{"role": "assistant", "tool_calls": [harmless]}, {"role": "user", "content": "Hi"}]);
    for (name, value, cause) in [
        ("texts", json!(["Hi", ATTACK]), "prompt_injection"),
        ("tool_calls", json!([call]), "prompt_injection"),
        ("documents", json!([ATTACK]), "prompt_injection"),
        ("images", json!(["AAAA"]), "unreadable_content"),
    ] {
        client.refuses(json!({"input_type": "request", "structured_messages": messages, name: value}), cause).await;
    }
    let lenient = Server::offline("policy.allow_unread = true");
    let picture = json!({"input_type": "request", "texts": ["What is this?"], "images": ["AAAA"]});
    assert_eq!(Client::keyless(&lenient).await.guard(picture).await["action"], "NONE");
}

#[tokio::test]
async fn an_escalation_and_every_failure_block() {
    let server = Server::offline(&format!("{HOLD_REFUNDS}\nlimits.request_bytes = 4096"));
    let client = Client::keyless(&server).await;
    let ask = |text: &str| json!({"input_type": "request", "texts": [text]});
    client.refuses(ask("I want a refund"), "; review ").await;
    client.refuses(ask(&"a ".repeat(2100)), "limits.request_bytes").await;
    client.refuses("{", "not valid JSON").await;
    client.refuses(json!({"texts": ["Hi"]}), "`input_type`").await;
    change_log(&server, "DROP TABLE records");
    client.refuses(ask("Hi"), "(service_unavailable). Try again later.").await;
}

#[tokio::test]
async fn what_a_stream_releases_is_never_taken_back() {
    let server = Server::offline("");
    let client = Client::keyless(&server).await;
    let [answer, masked] = ["ana@example.com or 4111 1111 1111 1111", "[EMAIL_1] or [CARD_1]"]
        .map(|private| format!("{PROSE}Use {private}. {PROSE}{PROSE}"));
    let mut released = String::new();
    let ends: Vec<_> = answer.char_indices().map(|(end, _)| end).skip(PROSE.len() - 10).collect();
    for end in ends.iter().take(60).chain(ends.last()) {
        released = client.released(answer.get(..*end).unwrap()).await;
        assert!(masked.starts_with(&released), "{released}");
    }
    assert!(released.contains("CARD"), "{released}");
    // A record for each part, and none for finding what to hold back.
    assert_eq!(server.user.recorded_ids().len(), 61);
}

#[tokio::test]
async fn models_pass_windows_only_of_an_answer_that_is_streamed() {
    let ollama = MockServer::ollama(|_| response(200, &verdict(false)));
    let server = Server::start_with(User::new(), "", |command| command.env("GUARDIAN_OLLAMA_URL", &ollama.url));
    let client = Client::keyless(&server).await;
    assert_eq!(client.released(&PROSE.repeat(3)).await, "");
    assert!(client.released(&PROSE.repeat(4)).await.starts_with(PROSE.trim_end()));
}
