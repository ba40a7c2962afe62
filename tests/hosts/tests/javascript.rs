//! The npm package as a user gets it: packed, and installed in an empty folder.

#![cfg(test)]

use std::fs;
use std::path::Path;
use std::process::Command;

use safety_stack_guest_build::workspace_root;
use safety_stack_host_tests::{artifact, binary_path};
use serde_json::Value;

fn run(command: &mut Command, folder: &Path) -> String {
    let output = command.current_dir(folder).output().unwrap();
    let [printed, errors] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(output.status.success(), "{command:?} failed:\n{printed}{errors}");
    printed.trim().into()
}

#[test]
#[ignore = "needs `cargo xtask dist`"]
fn the_installed_package_passes_its_tests_and_has_types() {
    let home = tempfile::tempdir().unwrap();
    let (home, root) = (home.path(), workspace_root());
    let archive = run(Command::new("npm").args(["pack", "--silent"]).arg(artifact("npm").unwrap()), home);
    fs::write(home.join("package.json"), r#"{"type": "module"}"#).unwrap();
    run(Command::new("npm").args(["install", "--offline", "--no-audit", "--no-fund", &archive]), home);
    let manifest = fs::read(home.join("node_modules/safety-stack/package.json")).unwrap();
    assert_eq!(serde_json::from_slice::<Value>(&manifest).unwrap()["version"], env!("CARGO_PKG_VERSION"));

    for file in fs::read_dir(root.join("host/javascript/package/test")).unwrap().map(Result::unwrap) {
        fs::copy(file.path(), home.join(file.file_name())).unwrap();
    }
    let mut node = Command::new("node");
    node.args(["--test", "--test-timeout=300000"]).env("SAFETY_STACK_DATA_DIR", home.join("data"));
    let report = run(node.env("SAFETY_STACK_TEST_BINARY", binary_path()), home);
    assert!(!report.contains(" tests 0\n"), "{report}");

    for module in ["nodenext", "preserve"] {
        let options = ["--strict", "--noEmit", "--target", "es2022", "--module", module, "consumer.mts"];
        run(Command::new(root.join("node_modules/.bin/tsc")).args(options), home);
    }
}
