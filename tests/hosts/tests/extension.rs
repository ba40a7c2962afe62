//! The browser extension, driven in Chromium by the scripts in `host/extension/test`.

#![cfg(test)]

mod browser;

use std::fs;

use safety_stack_host_tests::artifact;
use serde_json::Value;

#[test]
#[ignore = "needs `cargo xtask dist` and Chromium"]
fn the_extension_passes_its_tests_in_chromium() {
    let manifest = fs::read(artifact("extension/manifest.json").unwrap()).unwrap();
    assert_eq!(serde_json::from_slice::<Value>(&manifest).unwrap()["version"], env!("CARGO_PKG_VERSION"));

    browser::passes("host/extension/test", &["chat.test.js", "pages.test.js", "managed.test.js"]);
}
