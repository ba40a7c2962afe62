//! Why a stack could not be built.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use safety_stack_engine::SetupError;

/// Why there is no [`Stack`](crate::Stack).
#[derive(Debug, thiserror::Error)]
pub enum BuildError {
    /// A mistake in the settings, a constitution or a key's variable.
    #[error(transparent)]
    Configuration(#[from] SetupError),
    /// No decision could be recorded, and the audit is strict.
    #[error(transparent)]
    Storage(#[from] StorageError),
    /// The component does not run on this machine.
    #[error("cannot run the engine: {0}")]
    Sandbox(String),
}

/// A failure of the data directory, of a file in it, or of the database.
#[derive(Clone, Debug, thiserror::Error)]
pub enum StorageError {
    /// None was named, and the platform has no default.
    #[error("this user has no home directory, so a data directory must be named")]
    NoDataDir,
    /// The file or folder cannot be read or written.
    #[error("cannot use {}: {cause}", path.display())]
    Unusable {
        /// The file or folder, or the database's URL without its credentials.
        path: PathBuf,
        /// What went wrong.
        cause: String,
    },
    /// A later release wrote the file.
    #[error("{} has format {version}, which needs a newer safety-stack", path.display())]
    NewerFormat {
        /// The database.
        path: PathBuf,
        /// Its format's version.
        version: u32,
    },
}

impl StorageError {
    pub(crate) fn at<E: Display>(path: &Path) -> impl Fn(E) -> Self {
        move |cause| Self::Unusable { path: path.to_owned(), cause: cause.to_string() }
    }
}
