//! Runs tests that are written for Node and drive Chromium.

use std::process::Command;

use safety_stack_guest_build::{target_dir, workspace_root};
use safety_stack_host_tests::{artifact, binary_path};

/// `folder` is relative to the workspace.
pub fn passes(folder: &str, scripts: &[&str]) {
    let mut node = Command::new("node");
    node.args(["--test", "--test-timeout=300000"]).args(scripts);
    node.env("SAFETY_STACK_TEST_DIST", artifact("extension").unwrap().join(".."));
    node.env("SAFETY_STACK_TEST_BINARY", binary_path());
    node.env("SAFETY_STACK_TEST_SCREENSHOTS", target_dir().join("screenshots"));
    let output = node.current_dir(workspace_root().join(folder)).output().unwrap();
    let [printed, errors] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(output.status.success() && !printed.contains(" tests 0\n"), "{printed}{errors}");
}
