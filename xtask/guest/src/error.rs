//! What can go wrong while getting a toolchain or building a guest.

use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitStatus;

use crate::TARGET;

/// A failure to install a tool or to build a guest. Each message includes its cause.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No toolchain has the wasm target, and none could be installed.
    #[error(
        "this Rust toolchain lacks the {TARGET} target, and it could not be installed.\n  \
         with rustup: {rustup}\n  from conda-forge: {conda}\n\
         Run `rustup target add {TARGET}`, install your distribution's package for that target, \
         or put micromamba, mamba or conda on PATH; then build again."
    )]
    NoWasmTarget {
        /// Why rustup did not add the target.
        rustup: Box<Error>,
        /// Why conda-forge did not supply a toolchain.
        conda: Box<Error>,
    },
    /// An installer reported success, but the compiler still lacks the target.
    #[error("{} still lacks the target after the installation", .0.display())]
    TargetStillMissing(PathBuf),
    /// There is nothing to install conda-forge packages with.
    #[error("none of micromamba, mamba and conda is on PATH")]
    NoCondaClient,
    /// The platform names no cache directory for this user.
    #[error("this user has no cache directory; set HOME")]
    NoCacheDirectory,
    /// A program could not be started.
    #[error("could not start `{command}`: {cause}")]
    Start {
        /// The command line.
        command: String,
        /// The operating system's reason.
        cause: io::Error,
    },
    /// A program ran and failed. Its own messages went to standard error.
    #[error("`{command}` failed ({status})")]
    Failed {
        /// The command line.
        command: String,
        /// How it ended.
        status: ExitStatus,
    },
    /// A file or folder could not be read or written.
    #[error("{}: {cause}", path.display())]
    File {
        /// The file or folder.
        path: PathBuf,
        /// The operating system's reason.
        cause: io::Error,
    },
}

impl Error {
    pub(crate) fn at(path: &Path) -> impl FnOnce(io::Error) -> Self {
        let path = path.to_owned();
        |cause| Self::File { path, cause }
    }
}
