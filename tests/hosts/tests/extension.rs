//! The browser extension, driven in Chromium by the scripts in `host/extension/test`.

#![cfg(test)]

use std::fs;
use std::process::Command;

use safety_stack_guest_build::{target_dir, workspace_root};
use safety_stack_host_tests::artifact;
use serde_json::Value;

#[test]
#[ignore = "needs `cargo xtask dist` and Chromium"]
fn the_extension_passes_its_tests_in_chromium() {
    let manifest = fs::read(artifact("extension/manifest.json").unwrap()).unwrap();
    assert_eq!(serde_json::from_slice::<Value>(&manifest).unwrap()["version"], env!("CARGO_PKG_VERSION"));

    let mut node = Command::new("node");
    node.args(["--test", "--test-timeout=300000", "chat.test.js", "pages.test.js", "managed.test.js"]);
    node.env("SAFETY_STACK_TEST_DIST", artifact("extension").unwrap().join(".."));
    node.env("SAFETY_STACK_TEST_BINARY", target_dir().join("release/safety-stack"));
    node.env("SAFETY_STACK_TEST_SCREENSHOTS", target_dir().join("screenshots"));
    let output = node.current_dir(workspace_root().join("host/extension/test")).output().unwrap();
    let [printed, errors] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(output.status.success() && !printed.contains(" tests 0\n"), "{printed}{errors}");
}
