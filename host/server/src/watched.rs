//! Notices that the files behind a generation have changed.
//!
//! It polls, since events miss network file systems and the swapped links of mounted volumes.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

#[derive(Clone, Default)]
pub(crate) struct Watched {
    /// Each file as it was just before it was last read.
    when_read: BTreeMap<PathBuf, Option<Stamp>>,
    last_look: Vec<Option<Stamp>>,
}

#[derive(Clone, PartialEq)]
struct Stamp {
    bytes: u64,
    modified: Option<SystemTime>,
    /// These tell of a replacement that kept the size and the time.
    #[cfg(unix)]
    inode_and_change: (u64, i64, i64),
}

impl Watched {
    /// Call this before reading the file, so that a change in between is not missed.
    pub fn add(&mut self, path: &Path) {
        self.when_read.entry(path.into()).or_insert_with(|| stamp(path));
    }

    pub fn has_changed(&self) -> bool {
        self.when_read.iter().any(|(path, when_read)| stamp(path) != *when_read)
    }

    /// Whether a file has changed and then stood still since the last call, so that it is unlikely to be half written.
    /// It tells of each change once.
    pub fn has_settled_on_a_change(&mut self) -> bool {
        let look: Vec<_> = self.when_read.keys().map(|path| stamp(path)).collect();
        let has_settled = look == self.last_look && !look.iter().eq(self.when_read.values());
        if has_settled {
            self.when_read.values_mut().zip(&look).for_each(|(known, seen)| known.clone_from(seen));
        }
        self.last_look = look;
        has_settled
    }
}

fn stamp(path: &Path) -> Option<Stamp> {
    let file = path.metadata().ok().filter(|file| file.is_file())?;
    Some(Stamp {
        bytes: file.len(),
        modified: file.modified().ok(),
        #[cfg(unix)]
        inode_and_change: {
            use std::os::unix::fs::MetadataExt;
            (file.ino(), file.ctime(), file.ctime_nsec())
        },
    })
}
