//! The binary, run as a user runs it.
#![cfg(test)]
#![cfg(unix)]

mod audit;
mod audit_commands;
mod audit_crashes;
mod audit_upkeep;
mod bundle;
mod calibrate;
mod check;
mod constitution;
mod doctor;
mod eval;
mod fetch;
mod jsonl;
mod manual;
mod mcp;
#[path = "../../../wasmtime/tests/host/mock_server.rs"]
mod mock_server;
mod models;
mod plugin_authoring;
mod plugin_commands;
mod plugins_shipped;
mod profiles;
mod review;
mod settings;
mod support;
