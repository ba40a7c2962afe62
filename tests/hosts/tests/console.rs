//! The service's console, driven in Chromium by the script in `host/server/console/test`.

#![cfg(test)]

mod browser;

#[test]
#[ignore = "needs `cargo xtask dist` and Chromium"]
fn the_console_passes_its_tests_in_chromium() {
    browser::passes("host/server/console/test", &["console.test.js"]);
}
