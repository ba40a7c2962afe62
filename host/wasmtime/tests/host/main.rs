//! The library with its real parts: the component, SQLite and HTTP on loopback.
#![cfg(test)]

mod audit;
mod audit_tampering;
mod audit_upkeep;
mod erasure;
mod fetch;
mod http;
mod instances;
mod mock_server;
mod plugin_fetch;
mod plugin_loading;
mod plugins;
mod relay;
mod review_views;
mod reviews;
mod routing;
mod setup;
mod state;
mod support;
