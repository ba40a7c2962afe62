//! The HTTP service, run from the binary and called as its clients call it.
#![cfg(test)]
#![cfg(unix)]

mod api;
mod browsers;
#[path = "../../../../tests/hosts/tests/proxying/calling.rs"]
mod calling;
mod keys;
mod limits;
#[path = "../../../wasmtime/tests/host/mock_server.rs"]
mod mock_server;
mod observing;
#[path = "../../../wasmtime/tests/stores/postgres_server.rs"]
#[allow(dead_code, reason = "shared with the library's tests")]
mod postgres_server;
mod probes;
mod proxy;
mod reloads;
mod replicas;
mod startup;
mod stopping;
mod support;
#[path = "../cli/support.rs"]
#[allow(dead_code, reason = "shared with the command line's tests")]
mod user;
