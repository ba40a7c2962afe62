//! A few bytes that several processes share.

use std::fs::{File, OpenOptions, TryLockError};
use std::io::{self, ErrorKind, Read, Seek, Write};
use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use crate::storage::sqlite_file::LOCK_TIMEOUT;

const MAX_BYTES: u64 = 512;

/// Other processes wait until this is dropped.
pub struct LockedFile(File);

impl LockedFile {
    pub fn to_read(path: &Path) -> io::Result<Self> {
        Self::lock(File::open(path)?, File::try_lock_shared)
    }

    pub fn to_update(path: &Path) -> io::Result<Self> {
        Self::lock(OpenOptions::new().read(true).write(true).open(path)?, File::try_lock)
    }

    pub fn to_update_or_create(path: &Path) -> io::Result<Self> {
        let mut options = OpenOptions::new();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        Self::lock(options.read(true).write(true).create(true).truncate(false).open(path)?, File::try_lock)
    }

    /// Waits however long another keeps it. Reading is enough, so it may be a file that another user made.
    pub fn wait_for(path: &Path) -> io::Result<Self> {
        let file = File::open(path).or_else(|_| File::create(path))?;
        file.lock().map(|()| Self(file))
    }

    fn lock(file: File, try_lock: fn(&File) -> Result<(), TryLockError>) -> io::Result<Self> {
        let deadline = Instant::now() + LOCK_TIMEOUT;
        loop {
            match try_lock(&file) {
                Ok(()) => return Ok(Self(file)),
                Err(TryLockError::Error(error)) => return Err(error),
                Err(_) if Instant::now() < deadline => thread::sleep(Duration::from_micros(200)),
                Err(_) => return Err(io::Error::new(ErrorKind::TimedOut, "another process keeps it locked")),
            }
        }
    }

    pub fn read(&self) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        (&self.0).rewind()?;
        (&self.0).take(MAX_BYTES).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// One write within one sector, which needs no free space and which a crash does not tear.
    pub fn overwrite(&self, bytes: &[u8]) -> io::Result<()> {
        (&self.0).rewind()?;
        (&self.0).write_all(bytes)
    }

    pub fn clear(&self) -> io::Result<()> {
        self.0.set_len(0)
    }

    pub fn sync(&self) -> io::Result<()> {
        self.0.sync_all()
    }
}

impl Drop for LockedFile {
    fn drop(&mut self) {
        // Closing is not enough while a child that is being spawned shares the descriptor.
        let _ = self.0.unlock();
    }
}
