//! Things installed once into the user's cache directory.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use directories::BaseDirs;

use crate::Error;

/// Written last, so that an interrupted installation is never taken for a whole one.
const COMPLETE_MARKER: &str = ".complete";

/// A folder in the cache that is either completely installed or treated as absent.
#[derive(Debug)]
pub struct Entry {
    root: PathBuf,
    name: String,
}

impl Entry {
    /// The entry called `name`. Put the version in the name: an entry is never updated.
    pub fn named(name: &str) -> Result<Self, Error> {
        let directories = BaseDirs::new().ok_or(Error::NoCacheDirectory)?;
        Ok(Self { root: directories.cache_dir().join("safety-stack-tools"), name: name.to_owned() })
    }

    /// The entry's folder, if an installation has finished there.
    pub fn installed(&self) -> Option<PathBuf> {
        let folder = self.root.join(&self.name);
        folder.join(COMPLETE_MARKER).is_file().then_some(folder)
    }

    /// The entry's folder, which `install` first creates and fills unless an earlier run did.
    ///
    /// Concurrent callers wait for each other. The work happens in place, not in a folder renamed
    /// afterwards, because conda environments cannot be moved.
    pub fn get_or_install<E: From<Error>>(&self, install: impl FnOnce(&Path) -> Result<(), E>) -> Result<PathBuf, E> {
        if let Some(folder) = self.installed() {
            return Ok(folder);
        }
        let _lock = self.lock()?;
        if let Some(folder) = self.installed() {
            return Ok(folder);
        }
        let folder = self.root.join(&self.name);
        if folder.exists() {
            fs::remove_dir_all(&folder).map_err(Error::at(&folder))?;
        }
        install(&folder)?;
        let marker = folder.join(COMPLETE_MARKER);
        fs::write(&marker, "").map_err(Error::at(&marker))?;
        Ok(folder)
    }

    /// Excludes other processes until the file is dropped or this process dies.
    pub(crate) fn lock(&self) -> Result<File, Error> {
        fs::create_dir_all(&self.root).map_err(Error::at(&self.root))?;
        let path = self.root.join(format!("{}.lock", self.name));
        let file = File::create(&path).map_err(Error::at(&path))?;
        file.lock().map_err(Error::at(&path))?;
        Ok(file)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};
    use std::thread;
    use std::time::Duration;

    use super::*;

    type TestResult = Result<(), Box<dyn std::error::Error>>;

    fn entry_in(root: &Path) -> Entry {
        Entry { root: root.to_owned(), name: "tool-1.0".to_owned() }
    }

    fn create(folder: &Path) -> Result<(), Error> {
        fs::create_dir(folder).map_err(Error::at(folder))
    }

    #[test]
    fn an_unfinished_installation_is_discarded() -> TestResult {
        let root = tempfile::tempdir()?;
        let entry = entry_in(root.path());
        let unfinished = entry.get_or_install(|folder| {
            create(folder)?;
            create(&folder.join("half"))?;
            Err(Error::NoCondaClient)
        });
        assert!(unfinished.is_err());
        assert_eq!(entry.installed(), None);

        let folder = entry.get_or_install(create)?;
        assert!(!folder.join("half").exists());
        assert_eq!(entry.installed(), Some(folder));
        Ok(())
    }

    #[test]
    fn concurrent_callers_install_once() -> TestResult {
        let root = tempfile::tempdir()?;
        let installations = AtomicUsize::new(0);
        let install_slowly = |folder: &Path| {
            installations.fetch_add(1, Ordering::Relaxed);
            thread::sleep(Duration::from_millis(50));
            create(folder)
        };
        thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| {
                    assert!(entry_in(root.path()).get_or_install(install_slowly).is_ok());
                });
            }
        });
        assert_eq!(installations.into_inner(), 1);
        Ok(())
    }
}
