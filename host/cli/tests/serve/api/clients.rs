//! Creed Space's own Python clients, unchanged.

use safety_stack_guest_build::{python, workspace_root};

use super::AGENT;
use crate::support::{Run, Server};

async fn run(module: &str) {
    let programs = python::programs(&["tests/clients/creed/requirements.txt"]).unwrap();
    let server = Server::offline(AGENT);
    let mut tests = server.user.program(programs.join("python"));
    tests.arg("-B").arg(workspace_root().join("tests/clients/creed").join(module)).env("SERVER_URL", &server.url);
    let keys: [(_, &[_]); 3] =
        [("AGENT_KEY", &[]), ("REVIEWER_KEY", &["--scope", "reviews:resolve"]), ("SLOW_KEY", &["--rate-limit", "1"])];
    for (variable, flags) in keys {
        tests.env(variable, server.create_key(flags).await.secret);
    }
    tests.exits(0).complains("\nOK\n");
}

#[tokio::test]
#[ignore = "installs creed-sdk"]
async fn creed_sdk_works_unchanged() {
    run("test_sdk.py").await;
}

#[tokio::test]
#[ignore = "installs creedspace-hermes"]
async fn creedspace_hermes_works_unchanged() {
    run("test_hermes.py").await;
}
