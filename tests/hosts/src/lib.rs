//! Runs the decision cases, and failures, on every host.
//!
//! A host plugs in by implementing [`Host`] in a module of its own, and by joining [`hosts`].

mod host;
mod program;

pub use host::{DECISIONS_PATH, Deployment, Host, Running, artifact};
pub use program::{Program, free_ports};

/// Every host but wasmtime, against which they are compared.
pub fn hosts() -> Vec<Box<dyn Host>> {
    vec![
        // One line for each host.
    ]
}
