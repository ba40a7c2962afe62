//! Plugins built from source, as docs/plugins/writing.md tells.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use safety_stack_guest_build::{TARGET, guest_cargo, python, workspace_root};
use serde_json::json;

use crate::support::{Run, User};

/// What `plugin new` makes, built once for all tests.
pub fn scaffold_module() -> &'static [u8] {
    static MODULE: LazyLock<Vec<u8>> = LazyLock::new(|| {
        let user = User::new();
        user.command(&["plugin", "new", "watch-list"]).exits(0);
        let folder = user.home.path().join("watch-list");
        // The workspace's versions, and a lasting target folder, keep this repeatable and quick.
        fs::copy(workspace_root().join("Cargo.lock"), folder.join("Cargo.lock")).unwrap();
        let target = Path::new(env!("CARGO_TARGET_TMPDIR")).join("scaffold");
        let build = guest_cargo("build", &target).unwrap().arg("--release").current_dir(&folder).output().unwrap();
        assert!(build.status.success(), "{}", String::from_utf8_lossy(&build.stderr));
        fs::read(target.join(TARGET).join("release/watch_list.wasm")).unwrap()
    });
    &MODULE
}

#[test]
fn the_scaffold_builds_passes_its_cases_and_is_the_guides_example() {
    let user = User::new();
    let created = user.command(&["plugin", "new", "watch-list"]).exits(0);
    let (folder, module) = (user.home.path().join("watch-list"), format!("{TARGET}/release/watch_list.wasm"));
    created.prints(&format!("safety-stack plugin test target/{module} cases.yaml"));

    let guide = fs::read_to_string(workspace_root().join("docs/plugins/writing.md")).unwrap();
    for (language, file) in [("rust", "src/lib.rs"), ("yaml", "cases.yaml")] {
        let source = fs::read_to_string(folder.join(file)).unwrap();
        assert!(guide.contains(&format!("```{language}\n{source}```")), "the guide does not show {file}");
    }

    fs::write(user.home.path().join("list.wasm"), scaffold_module()).unwrap();
    user.command(&["plugin", "test", "list.wasm", "watch-list/cases.yaml"]).exits(0).prints("3 passed, 0 failed");
    user.write(
        "typed.yaml",
        "\u{feff}tests:\r\n- {text: my lawyer, role: User, expect: ESCALATE, code: Plugin_Signal}\r\n",
    );
    user.command(&["plugin", "test", "list.wasm", "typed.yaml"]).exits(0).prints("1 passed, 0 failed");
    let inspection = user.command(&["plugin", "inspect", "list.wasm", "--json"]).exits(0).json();
    assert_eq!((&inspection["imports"], &inspection["refusal"]), (&json!([]), &json!(null)));

    let check = |flag, value, text| user.command(&["check", "--offline", "--json", flag, value, text]);
    check("--plugin", "list.wasm", "Where is my parcel?").exits(0);
    let held = check("--plugin", "list.wasm", "You will hear from my lawyer.").exits(11).json();
    assert_eq!(held["applied_rules"], json!(["plugin.list"]));
    assert_eq!((&held["findings"][0]["start"], &held["findings"][0]["end"]), (&json!(19), &json!(28)));

    let digest = &inspection["digest"];
    user.write("pinned.toml", &format!("[plugins.sales]\npath = 'list.wasm'\nsha256 = {digest}\nphrases = ['refund']"));
    check("--config", "pinned.toml", "I want a refund.").exits(11);
    for reference in ["sales", "./list.wasm"] {
        user.command(&["plugin", "inspect", reference, "--config", "pinned.toml"]).exits(0).prints("sales (list.wasm)");
    }
}

#[test]
#[ignore = "installs componentize-py, and compiles a Python interpreter"]
fn a_python_plugin_runs_with_inert_wasi() {
    let (user, source) = (User::new(), workspace_root().join("tests/plugins/python"));
    for file in ["app.py", "cases.yaml"] {
        fs::copy(source.join(file), user.home.path().join(file)).unwrap();
    }
    let programs = python::programs(&["tests/plugins/python/requirements.txt"]).unwrap();
    let build = Command::new(programs.join("componentize-py"))
        .current_dir(user.home.path())
        .arg("--wit-path")
        .arg(workspace_root().join("wit/deps/plugin"))
        .args(["--world", "plugin", "componentize", "app", "--output", "tickets.wasm"])
        .output()
        .unwrap();
    assert!(build.status.success(), "{}", String::from_utf8_lossy(&build.stderr));

    // Each build differs, so its compiled code is not worth keeping.
    let run = |arguments: &[&str], status| user.command(arguments).env("HOME", user.home.path()).exits(status);
    let inspection = run(&["plugin", "inspect", "tickets.wasm", "--json"], 0).json();
    assert_eq!(inspection["imports"], json!([]));
    assert!(inspection["inert_imports"].to_string().contains("wasi:filesystem/"), "{inspection}");
    assert!(inspection["refusal"].as_str().unwrap().contains("the one setting is `projects`"), "{inspection}");

    run(&["plugin", "test", "tickets.wasm", "cases.yaml"], 0).prints("2 passed, 0 failed");
    user.write("stack.toml", "[plugins.tickets]\npath = 'tickets.wasm'\nprojects = ['OPS']");
    let decision =
        run(&["check", "--offline", "--json", "--config", "stack.toml", "Café wifi: see OPS-12."], 10).json();
    assert_eq!(decision["messages"][0]["content"], "Café wifi: see [TICKET].");
}
