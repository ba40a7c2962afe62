//! Builds this workspace's WebAssembly guests, from a build script, a benchmark or `cargo xtask`.
//!
//! ```no_run
//! # fn main() -> Result<(), safety_stack_guest_build::Error> {
//! use safety_stack_guest_build::{build_guest, source_files};
//!
//! let module = build_guest("safety-stack-component", "target/guest-build".as_ref())?;
//! for file in source_files(&module)? {
//!     println!("cargo:rerun-if-changed={}", file.display());
//! }
//! # Ok(())
//! # }
//! ```

mod build;
pub mod cache;
mod component;
pub mod conda;
mod error;
mod process;
pub mod python;
mod sources;
mod toolchain;

pub use build::{build_guest, build_shipped, build_small_guests, guest_cargo, module_name, target_dir, workspace_root};
pub use component::write_component;
pub use error::Error;
pub use sources::source_files;

/// The one target that every guest is compiled for.
pub const TARGET: &str = "wasm32-unknown-unknown";

/// Each is the crate `plugins/NAME`.
pub const SHIPPED_PLUGINS: [&str; 4] = ["scope-gate", "epistemic-guardian", "trait-coherence", "welfare-guardian"];
