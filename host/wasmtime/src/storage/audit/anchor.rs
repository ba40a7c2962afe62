//! The latest head, kept outside the database, so that putting back an older database is noticed.
//!
//! It moves only after a commit. So the database is never behind it, if it is read first.

use std::io::{self, ErrorKind};
use std::path::PathBuf;

use safety_stack_transparency::TreeHead;

use super::keys::{LogKey, Purpose};
use super::locked_file::LockedFile;
use super::{AuditError, Tampering};
use crate::StorageError;

pub struct Anchor {
    pub path: PathBuf,
    pub key: LogKey,
}

impl Anchor {
    pub fn head(&self) -> Result<TreeHead, AuditError> {
        self.head_in(&LockedFile::to_read(&self.path).map_err(|error| self.failure(error))?)
    }

    /// Moves on to a committed head, unless another process has gone further.
    pub fn advance(&self, head: TreeHead) -> Result<(), AuditError> {
        let file = LockedFile::to_update(&self.path).map_err(|error| self.failure(error))?;
        if self.head_in(&file)?.size < head.size {
            file.overwrite(&self.key.seal_head(Purpose::Anchor, head)).map_err(|error| self.failure(error))?;
        }
        Ok(())
    }

    pub fn sync(&self) -> Result<(), AuditError> {
        LockedFile::to_update(&self.path).and_then(|file| file.sync()).map_err(|error| self.failure(error))
    }

    fn head_in(&self, file: &LockedFile) -> Result<TreeHead, AuditError> {
        let sealed = file.read().map_err(|error| self.failure(error))?;
        Ok(self.key.open_head(Purpose::Anchor, &sealed).ok_or(Tampering::Anchor)?)
    }

    fn failure(&self, error: io::Error) -> AuditError {
        match error.kind() {
            ErrorKind::NotFound => Tampering::Anchor.into(),
            _ => StorageError::at(&self.path)(error).into(),
        }
    }
}
