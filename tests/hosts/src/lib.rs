//! Runs the decision cases, and failures, on every host.
//!
//! A host plugs in by implementing [`Host`] in a module of its own, and by joining [`hosts`].

mod chromium;
pub mod envoy;
mod host;
mod loopback;
mod mock;
mod node;
mod program;
mod server;
mod wasi_http;
mod workerd;

pub use chromium::Chromium;
pub use host::{DECISIONS_PATH, Deployment, Host, Running, artifact};
pub use mock::{Mock, client, json_response, model_says};
pub use node::Node;
pub use program::Program;
pub use server::{Server, binary_path, variables};
pub use wasi_http::WasiHttp;
pub use workerd::Workerd;

/// Every host but wasmtime, against which they are compared.
pub fn hosts() -> Vec<Box<dyn Host>> {
    vec![
        // One line for each host.
        Box::new(envoy::Envoy),
        Box::new(WasiHttp::Fresh),
        Box::new(Node),
        Box::new(Chromium),
        Box::new(Workerd),
    ]
}

/// Those that `SAFETY_STACK_TEST_HOSTS` names, with commas between, or else all.
pub fn chosen_hosts() -> anyhow::Result<Vec<Box<dyn Host>>> {
    let Ok(names) = std::env::var("SAFETY_STACK_TEST_HOSTS") else { return Ok(hosts()) };
    let named = |name: &str| hosts().into_iter().find(|host| host.name() == name);
    names.split(',').map(|name| named(name).ok_or_else(|| anyhow::anyhow!("there is no host `{name}`"))).collect()
}
