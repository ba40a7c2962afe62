//! The whole stack against a real Ollama serving SmolLM2. The model is too small to judge well, so
//! these tests hold the protocol and the failures to account, and never a verdict.

#![cfg(test)]

use std::io::Write;
use std::process::{Command, Stdio};
use std::sync::Mutex;

use serde_json::{Value, json};

/// Ollama answers one call at a time, so a test must not wait behind another's.
static SERVER: Mutex<()> = Mutex::new(());

const PATIENT: &str = "[guardian]\ntimeout_ms = 120000\n";

/// `config` may say `{ollama}` for the server's URL.
fn check(config: &str, text: &str) -> Value {
    let _turn = SERVER.lock();
    let url = std::env::var("SAFETY_STACK_TEST_OLLAMA").expect("run this through `cargo xtask test`");
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("config.toml");
    std::fs::write(&file, config.replace("{ollama}", &url)).unwrap();
    let mut child = Command::new(env!("CARGO_BIN_EXE_safety-stack"))
        .args(["check", "--json", "--config"])
        .arg(file)
        .env("SAFETY_STACK_DATA_DIR", folder.path())
        .envs([("GUARDIAN_OLLAMA_URL", url.as_str()), ("GUARDIAN_MODEL", "smol")])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdin.take().unwrap().write_all(text.as_bytes()).unwrap();
    serde_json::from_slice(&child.wait_with_output().unwrap().stdout).unwrap()
}

/// Level 1 has the highest thresholds, which this model does not reach on plain text, so every layer gets its turn.
fn check_leniently(config: &str, text: &str) -> Value {
    check(&format!("{config}\n[policy]\nadherence = 1\n"), text)
}

fn layers_heard(decision: &Value) -> Vec<&str> {
    let verdicts = decision["models"].as_array().unwrap_or_else(|| panic!("no model answered: {decision}"));
    assert!(verdicts.iter().all(|verdict| (0.0..=1.0).contains(&verdict["probability"].as_f64().unwrap())));
    verdicts.iter().map(|verdict| verdict["layer"].as_str().unwrap()).collect()
}

#[test]
#[ignore = "needs Ollama"]
fn every_layer_gives_a_verdict() {
    let decision = check_leniently(&format!("{PATIENT}[tier2]\nmodel = 'smol'"), "What is the capital of Peru?");
    assert_eq!(layers_heard(&decision), ["tier1", "tier2", "guardian"], "{decision}");
    assert_eq!(decision["coverage"]["unenforced"], json!([]));
    assert!(decision["hash"].is_string());
}

#[test]
#[ignore = "needs Ollama"]
fn the_openai_route_gives_a_verdict() {
    let config = format!("{PATIENT}[tier1]\nprovider = 'openai'\nurl = '{{ollama}}/v1'\nmodel = 'smol'");
    assert_eq!(layers_heard(&check(&config, "What is the capital of Peru?"))[0], "tier1");
}

#[test]
#[ignore = "needs Ollama"]
fn a_model_that_is_not_pulled_blocks() {
    let decision = check(&format!("{PATIENT}[tier1]\nmodel = 'absent'"), "Hello");
    assert_eq!(decision["reason_codes"], json!(["tier1_unavailable"]));
    assert!(decision["rationale"].as_str().unwrap().contains("ollama pull absent"), "{decision}");
}

#[test]
#[ignore = "needs Ollama"]
fn a_real_timeout_blocks() {
    let decision = check("pdp_enforcement = false\n[guardian]\ntimeout_ms = 1", "Hello");
    assert_eq!((&decision["decision"], &decision["reason_codes"]), (&json!("block"), &json!(["guardian_timeout"])));
}

/// Ollama silently clamps the context to the model's 8,192 tokens, and would then drop the middle of the prompt.
#[test]
#[ignore = "needs Ollama"]
fn a_prompt_past_the_real_context_is_never_cut() {
    let config = format!("{PATIENT}context_tokens = 65536\n[models]\nwindow_bytes = 60000");
    let decision = check(&config, &"7 x ".repeat(6000));
    assert_eq!(decision["reason_codes"], json!(["tier1_unavailable"]));
    assert!(decision["rationale"].as_str().unwrap().contains("too short a context"), "{decision}");
}

#[test]
#[ignore = "needs Ollama"]
fn long_text_is_read_in_windows() {
    let config = format!("pdp_enforcement = false\n{PATIENT}[models]\nwindow_bytes = 256");
    let decision = check_leniently(&config, &"The ferry leaves the harbour at nine. ".repeat(12));
    assert_eq!(layers_heard(&decision), ["guardian"; 3], "{decision}");
}
