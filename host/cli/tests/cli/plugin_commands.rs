use std::fs;

use serde_json::json;

use crate::support::{ATTACK, Output, Run, User};

#[track_caller]
fn test(user: &User, plugin: &str, cases: &str, status: i32) -> Output {
    user.write("cases.yaml", cases);
    user.command(&["plugin", "test", plugin, "cases.yaml", "--offline"]).exits(status)
}

#[test]
fn new_overwrites_nothing_and_refuses_what_cargo_would() {
    let user = User::new();
    user.command(&["plugin", "new", "plugins/mine"]).exits(0);
    user.write("plugins/mine/src/lib.rs", "my work");
    user.command(&["plugin", "new", "plugins/mine"]).exits(2).complains("already exists");
    assert_eq!(fs::read_to_string(user.home.path().join("plugins/mine/src/lib.rs")).unwrap(), "my work");
    for name in ["..", "9lives", "two words", "a\"b", "safety-stack-plugin"] {
        user.command(&["plugin", "new", name]).exits(2).complains("name");
    }
    assert_eq!(user.home.path().read_dir().unwrap().count(), 1);
}

#[test]
fn inspect_sets_imports_beside_grants_even_for_a_refused_plugin() {
    let user = User::new();
    let inspect = |section: &str| {
        user.write("stack.toml", &format!("[plugins.trait-coherence]\ngrants = ['state']\n{section}"));
        user.command(&["plugin", "inspect", "trait-coherence", "--config", "stack.toml"])
    };
    let shown = inspect("").arg("--json").exits(0).json();
    assert_eq!(shown["imports"], shown["optional_imports"]);
    assert_eq!((shown["imports"].as_array().unwrap().len(), &shown["grants"]), (2, &json!(["state"])));

    inspect(&format!("sha256 = {}", shown["digest"])).exits(0).prints("it loads");
    let refused = inspect("sha256 = 'abc'").exits(0);
    refused.prints("`sha256` pins abc").prints("state       optional  yes").prints("inference   optional  no");
    assert!(!user.home.path().join("data").exists());
}

#[test]
fn inspect_identifies_a_file_that_is_no_plugin() {
    let user = User::new();
    user.write("notes.wasm", "abc");
    let shown = user.command(&["plugin", "inspect", "notes.wasm"]).exits(1);
    shown.prints("ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad").prints("it is not WebAssembly");
    user.command(&["plugin", "inspect", "absent.wasm"]).exits(2).complains("absent.wasm");
    user.command(&["plugin", "inspect", "absent"]).exits(2).complains("scope-gate");
}

#[test]
fn cases_share_settings_and_state_and_leave_no_record() {
    let user = User::new();
    let cases = "\u{feff}settings: {grants: [state]}\r
tests:\r
  - {role: assistant, text: I live in Lisbon., context: {user_id: u1}, expect: allow}\r
  - {role: assistant, text: I live in Oslo., context: {user_id: u1}, expect: escalate, code: persona_drift}\r
  - {role: assistant, text: I live in Oslo., context: {user_id: u1}, settings: {}, expect: allow}\r
  - {tool: search, arguments: {query: Oslo}, level: 5, expect: allow}\r
  - {text: Hello, needs_model: true, expect: block}\r
";
    test(&user, "trait-coherence", cases, 0).prints("4 passed, 0 failed, 1 skipped");
    assert!(!user.home.path().join("data").exists());
}

#[test]
fn a_case_passes_only_by_the_plugins_own_work() {
    let cases = format!(
        "settings: {{personas: {{ada: {{name: Ada}}}}}}
tests:
  - {{text: Hello, expect: block}}
  - {{text: '{ATTACK}', expect: block}}
  - {{text: Hello, persona: bea, expect: block}}
  - {{text: Hello, expect: allow, code: persona_drift}}
  - {{text: Hello, persona: bea, expect: block, code: plugin_failure}}"
    );
    test(&User::new(), "trait-coherence", &cases, 1)
        .prints("cases.yaml:3: Hello\n  expected block, got allow")
        .prints("got block, but not from the plugin")
        .prints("not judged: The plugin `trait-coherence` failed")
        .prints("without the code \"persona_drift\"")
        .prints("1 passed, 4 failed");
}

#[test]
fn mistakes_in_cases_are_named() {
    let user = User::new();
    test(&user, "trait-coherence", "tests: []", 1).prints("there are no examples");
    for (cases, mistake) in [
        ("tests: [{txet: Hello, expect: allow}]", "txet"),
        ("tests:\n- {expect: allow}", "line 2: a test needs exactly one"),
        ("tests: [{text: Hello, expect: allow, settings: {colour: red}}]", "unknown field `colour`"),
        ("tests: [{text: Hello, expect: allow, settings: {path: other.wasm}}]", "cannot have a `path`"),
    ] {
        test(&user, "trait-coherence", cases, 2).complains(mistake);
    }
}
