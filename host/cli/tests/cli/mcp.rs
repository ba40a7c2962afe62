use safety_stack_engine::settings::Limits;
use safety_stack_guest_build::{python, workspace_root};
use serde_json::json;

use crate::support::{BINARY, Run, User};

#[test]
fn standard_output_carries_only_the_protocol() {
    let client =
        json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}});
    let call = json!({"name": "creed_decide", "arguments": {"tool_name": "clock", "arguments": {}}});
    let lines = [
        json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": client}),
        json!({"jsonrpc": "2.0", "method": "notifications/initialized"}),
        json!({"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": call}),
    ];
    let input = format!("\u{feff}{}", lines.map(|line| format!("{line}\r\n\r\n")).concat());
    // No model answers, so there is something to log.
    let output = User::new().command(&["mcp"]).given_exits(input, 0);
    let replies = output.complains("a part of the stack failed").lines();
    assert_eq!(replies.iter().map(|reply| &reply["id"]).collect::<Vec<_>>(), [1, 2]);
    assert_eq!(replies[1]["result"]["structuredContent"]["decision"], "DENY");
    assert_eq!(User::new().command(&["mcp", "--offline"]).exits(0).stdout, "");
}

#[test]
fn a_call_that_cannot_be_parsed_is_refused_under_its_own_id() {
    let client =
        json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}});
    let mut input = format!("{}\n", json!({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": client}));
    let deep = format!("{}{}", "[".repeat(200), "]".repeat(200));
    for (id, value) in (1..).zip([deep.as_str(), r#""\ud800""#, "1e999", "1"]) {
        let call = json!({"name": "creed_decide", "arguments": {"tool_name": "clock", "arguments": {"x": "VALUE"}}});
        let line = json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": call});
        input += &format!("{line}\n").replace(r#""VALUE""#, value);
    }
    let mut replies = User::new().command(&["mcp", "--offline"]).given_exits(input, 0).lines();
    replies.sort_by_key(|reply| reply["id"].as_u64());
    assert_eq!(Vec::from_iter(replies.iter().map(|reply| &reply["id"])), [0, 1, 2, 3, 4]);
    assert!(replies[1..4].iter().all(|reply| reply["error"]["message"].to_string().contains("nested too deeply")));
    assert_eq!(replies[4]["result"]["structuredContent"]["decision"], "ALLOW");
}

#[test]
fn an_oversized_call_is_refused_wherever_its_id_stands() {
    let client =
        json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}});
    let opening = json!({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": client});
    let (long, method) = ("a".repeat(Limits::default().request_bytes as usize + 100_000), r#""method":"tools/call""#);
    let params = format!(r#""params":{{"name":"adjudicate","arguments":{{"question":"{long}","id":9}}}}"#);
    let input = [
        opening.to_string(),
        format!(r#"{{"jsonrpc":"2.0","id":1,{method},{params}}}"#),
        format!(r#"{{{method}, {params}, "id": 2, "jsonrpc": "2.0"}}"#),
        format!(r#"{{"jsonrpc":"2.0",{method},{params}}}"#),
        json!({"jsonrpc": "2.0", "id": 3, "method": "tools/list"}).to_string(),
    ];
    let mut replies = User::new().command(&["mcp", "--offline"]).given_exits(input.join("\n") + "\n", 0).lines();
    replies.sort_by_key(|reply| reply["id"].as_u64());
    let outcomes = replies.iter().map(|reply| (reply["id"].as_u64(), reply["error"].is_object()));
    assert_eq!(
        Vec::from_iter(outcomes),
        [(None, true), (Some(0), false), (Some(1), true), (Some(2), true), (Some(3), false)]
    );
    assert!(replies[2..4].iter().all(|reply| reply["error"]["message"].to_string().contains("limits.request_bytes")));
}

#[test]
#[ignore = "installs mcp and creedspace-hermes"]
fn the_official_client_and_hermes_work_unchanged() {
    let programs = python::programs(&["tests/clients/mcp/requirements.txt"]).unwrap();
    let user = User::new();
    let mut tests = user.program(programs.join("python"));
    tests.arg("-B").arg(workspace_root().join("tests/clients/mcp/test_mcp.py")).env("SAFETY_STACK", BINARY);
    tests.exits(0).complains("\nOK\n");
}
