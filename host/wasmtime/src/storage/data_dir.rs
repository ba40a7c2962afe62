//! The data directory, and the content key in it.

use std::fs::{self, DirBuilder};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use directories::ProjectDirs;
use tempfile::NamedTempFile;

use crate::StorageError;

pub(crate) type ContentKey = [u8; 32];

/// Where a stack keeps its files. It is created when first written to.
#[derive(Clone, Debug)]
pub struct DataDir(PathBuf);

impl DataDir {
    /// The chosen folder, or else the platform's data directory for this program.
    pub fn locate(chosen: Option<PathBuf>) -> Result<Self, StorageError> {
        let default = || Some(ProjectDirs::from("", "", "safety-stack")?.data_local_dir().to_owned());
        let path = chosen.or_else(default).ok_or(StorageError::NoDataDir)?;
        // SQLite would read a relative path that starts with `file:` as a URI.
        std::path::absolute(&path).map(Self).map_err(StorageError::at(&path))
    }

    /// The folder.
    pub fn path(&self) -> &Path {
        &self.0
    }

    /// The audit log's database.
    pub fn audit_log_path(&self) -> PathBuf {
        self.0.join("audit.db")
    }

    pub(crate) fn state_path(&self) -> PathBuf {
        self.0.join("state.db")
    }

    /// Reads the key, making it on first use. Processes that race all end up with the same one.
    pub(crate) fn content_key(&self) -> Result<ContentKey, StorageError> {
        create_private_folder(&self.0).map_err(StorageError::at(&self.0))?;
        let path = self.content_key_path();
        if !path.exists() {
            let key = random_content_key().map_err(StorageError::at(&path))?;
            write_key(&path, &key).map_err(StorageError::at(&path))?;
        }
        read_key(&path)
    }

    /// The key for the digests of content in audit records. It creates nothing.
    pub fn stored_content_key(&self) -> Result<[u8; 32], StorageError> {
        read_key(&self.content_key_path())
    }

    fn content_key_path(&self) -> PathBuf {
        self.0.join("content.key")
    }
}

fn read_key(path: &Path) -> Result<[u8; 32], StorageError> {
    let key = fs::read(path).map_err(StorageError::at(path))?;
    key.try_into().map_err(|_| "it does not hold a 32-byte key").map_err(StorageError::at(path))
}

/// Stores a key durably, unless there is one already.
pub(super) fn write_key(path: &Path, key: &[u8; 32]) -> io::Result<()> {
    publish(path, key, |file| match file.persist_noclobber(path) {
        Err(failure) if failure.error.kind() != ErrorKind::AlreadyExists => Err(failure.error),
        _ => Ok(()),
    })
}

/// Stores a key durably, in place of the one before.
pub(super) fn replace_key(path: &Path, key: &[u8]) -> io::Result<()> {
    // An operator's rotation must leave a key that the service can read.
    let before = fs::metadata(path)?;
    // The file may be a link to where secrets are kept.
    let path = fs::canonicalize(path)?;
    publish(&path, key, |file| {
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            if file.as_file().metadata()?.uid() != before.uid() {
                fchown(file.as_file(), Some(before.uid()), Some(before.gid()))?;
            }
        }
        file.as_file().set_permissions(before.permissions())?;
        Ok(file.persist(&path).map(drop)?)
    })
}

fn publish(path: &Path, key: &[u8], name: impl FnOnce(NamedTempFile) -> io::Result<()>) -> io::Result<()> {
    let folder = path.parent().ok_or(ErrorKind::NotFound)?;
    // Only its owner can read a temporary file, and it gets its name only when complete.
    let mut file = NamedTempFile::new_in(folder)?;
    file.write_all(key)?;
    file.as_file().sync_all()?;
    name(file)?;
    if cfg!(unix) { fs::File::open(folder)?.sync_all() } else { Ok(()) }
}

pub(crate) fn random_content_key() -> Result<ContentKey, getrandom::Error> {
    let mut key = ContentKey::default();
    getrandom::fill(&mut key)?;
    Ok(key)
}

pub(crate) fn create_private_folder(path: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path).map_err(|error| match error.kind() {
        ErrorKind::AlreadyExists => ErrorKind::NotADirectory.into(),
        _ => error,
    })
}
