//! The guarding proxy, under OpenAI's and Anthropic's own Python clients. The tests start their own servers.

use std::process::Command;

use safety_stack_guest_build::{python, workspace_root};

use crate::user::{BINARY, Run, User};

const OLLAMA: &str = "SAFETY_STACK_TEST_OLLAMA";

/// Runs the tests in the files that fit `pattern`.
fn unittest(user: &User, pattern: &str) -> Command {
    let programs = python::programs(&["tests/clients/proxy/requirements.txt"]).unwrap();
    let mut tests = user.program(programs.join("python"));
    tests.args(["-B", "-m", "unittest", "discover", "--pattern", pattern, "--start-directory"]);
    tests.arg(workspace_root().join("tests/clients/proxy")).env("SAFETY_STACK", BINARY);
    tests
}

#[test]
#[ignore = "installs openai and anthropic"]
fn the_providers_clients_work_unchanged() {
    unittest(&User::new(), "test_*.py").exits(0).complains("\nOK\n");
}

#[test]
#[ignore = "needs Ollama"]
fn it_guards_a_real_ollama() {
    let url = std::env::var(OLLAMA).expect("run this through `cargo xtask test`");
    unittest(&User::new(), "real_ollama.py").env(OLLAMA, url).exits(0).complains("\nOK\n");
}
