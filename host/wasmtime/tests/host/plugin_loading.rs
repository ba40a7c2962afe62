use std::fs;
use std::path::Path;
use std::sync::Arc;

use safety_stack_engine::settings::Grant;
use safety_stack_host::{PluginCode, Settings, load_settings, shipped_plugins};
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::plugins::{guest, settings};
use crate::support::{check, in_memory};

fn refusal(settings: Settings) -> String {
    in_memory(settings, &Arc::default()).build().err().expect("it was loaded").to_string()
}

/// A component that imports one empty interface.
fn importing(name: &str) -> Vec<u8> {
    let length = name.len() as u8;
    [b"\0asm\x0d\0\x01\0\x07\x03\x01\x42\0\x0a", &[length + 5, 1, 0, length][..], name.as_bytes(), &[5, 0]].concat()
}

#[test]
fn a_file_is_described() {
    let code = PluginCode::open(guest()).unwrap();
    let (description, bytes) = (code.description(), fs::read(guest()).unwrap());
    assert_eq!((&description.digest, description.size), (&hex::encode(Sha256::digest(&bytes)), bytes.len()));
    assert_eq!(description.imports, [Grant::Inference, Grant::State, Grant::Fetch]);
    assert_eq!(description.optional_imports, [Grant::Inference, Grant::Fetch]);
    assert!(description.inert_imports.contains(&"wasi:random/random@0.2.6".into()));
}

#[test]
fn shipped_plugins_need_no_grant() {
    assert!(shipped_plugins().count() > 0);
    for name in shipped_plugins() {
        let code = PluginCode::open(name).unwrap();
        assert_eq!(code.description().imports, code.description().optional_imports, "{name}");
    }
}

#[test]
fn each_mistake_is_named_at_load() {
    let home = tempfile::tempdir().unwrap();
    let file = |name: &str, bytes: &[u8]| {
        fs::write(home.path().join(name), bytes).unwrap();
        json!({"path": home.path().join(name)})
    };
    let precompiled = wasmtime::Engine::default().precompile_component(&importing("a:b/c")).unwrap();
    for (section, complaint) in [
        (json!({"grants": []}), "imports `state`, which is not granted"),
        (json!({"sha256": "00"}), "but `sha256` pins 00"),
        (json!({"atc": 1}), "[plugins.actor]: unknown field `atc`"),
        (json!({"act": "trap-early"}), "it crashed"),
        (json!({"limits": {"memory_mib": 1}}), "limits.memory_mib"),
        (json!({"path": null}), "there is no plugin `actor`"),
        (json!({"path": home.path().join("absent.wasm")}), "cannot read the plugin"),
        (file("unknown.wasm", &importing("acme:shell/run")), "imports `acme:shell/run`"),
        (file("engine.wasm", &importing("safety-stack:engine/audit@0.1.0")), "imports `safety-stack:engine/audit"),
        (file("idle.wasm", &importing("wasi:cli/stdin@0.2.0")), "inspector"),
        (file("module.wasm", b"\0asm\x01\0\0\0"), "inspector"),
        (file("precompiled.wasm", &precompiled), "not WebAssembly"),
    ] {
        let refusal = refusal(settings("trap", section));
        assert!(refusal.contains(complaint), "{refusal}");
    }
}

#[tokio::test]
async fn a_profile_adds_a_pinned_file_that_lies_beside_the_configuration() {
    let home = tempfile::tempdir().unwrap();
    fs::copy(guest(), home.path().join("mine.wasm")).unwrap();
    let pin = PluginCode::open(guest()).unwrap().description().digest.to_uppercase();
    let text = format!(
        "offline = true\nprofiles.strict.plugins = ['mine.wasm']\n\
         [plugins.mine]\nsha256 = '{pin}'\ngrants = ['state']\nact = 'trap'"
    );
    fs::write(home.path().join("stack.toml"), text).unwrap();
    let mut settings = load_settings(&home.path().join("stack.toml")).unwrap();
    settings.use_profile("strict").unwrap();
    let decision = check(in_memory(settings.clone(), &Arc::default()).build().unwrap(), "act").await;
    assert!(decision.rationale.contains("`mine` failed"), "{}", decision.rationale);

    settings.policy.plugins.push(Path::new("elsewhere").join("mine.wasm").display().to_string());
    assert!(refusal(settings).contains("has two files"));
}
