//! What `cargo xtask dist` wrote, used away from the checkout.

#![cfg(test)]

use std::fs;
use std::process::Command;

use safety_stack_guest_build::{target_dir, workspace_root};
use serde_json::Value;

#[test]
#[ignore = "needs `cargo xtask dist`"]
fn the_archive_decides_with_the_components_beside_it() {
    let (dist, home) = (target_dir().join("dist"), tempfile::tempdir().unwrap());
    let script = r#"
        (cd "$DIST" && sha256sum --check --quiet SHA256SUMS)
        tar -xzf "$DIST"/safety-stack-[0-9]*.tar.gz --strip-components=1
        test -s LICENSE && test -s NOTICE && test -s docs/guide.md && bash -n completions/safety-stack.bash || exit 1
        grep -q '^======== .*wasmtime v' THIRD-PARTY-LICENSES && grep -q 'Permission is hereby granted' THIRD-PARTY-LICENSES || exit 1
        cp "$DIST/plugins/welfare-guardian.wasm" own.wasm
        ./safety-stack check --offline --data-dir data --plugin own.wasm --json "Mail me at ana@example.com"
    "#;
    let output = Command::new("sh").args(["-ec", script]).env("DIST", &dist).current_dir(&home).output().unwrap();
    assert_eq!(output.status.code(), Some(10), "{output:?}");
    assert!(String::from_utf8_lossy(&output.stdout).contains("Mail me at [EMAIL_1]"));
    assert!(fs::read(dist.join("safety-stack-engine.wasm")).unwrap() == safety_stack_host::ENGINE_COMPONENT);
}

/// With a second, `cargo install --git` would ask for a package's name. So our tools are examples.
#[test]
fn the_workspace_has_one_binary() {
    let arguments = ["metadata", "--no-deps", "--format-version=1"];
    let output = Command::new(env!("CARGO")).args(arguments).current_dir(workspace_root()).output().unwrap();
    let metadata: Value = serde_json::from_slice(&output.stdout).unwrap();
    let targets = metadata["packages"].as_array().unwrap().iter().flat_map(|it| it["targets"].as_array().unwrap());
    let binaries = targets.filter(|target| target["kind"][0] == "bin").map(|target| &target["name"]);
    assert_eq!(Vec::from_iter(binaries), ["safety-stack"]);
}
