//! The engine as an Envoy filter. `docs/hosts/envoy.md` says how it is set up and what it promises.

#![cfg(target_arch = "wasm32")]

mod abi;
mod alarms;
mod callbacks;
mod calls;
mod crash;
mod exchange;
mod filter;
mod memory;
mod metrics;
mod relay;
mod request;
mod response;
mod stream;
mod vm;
