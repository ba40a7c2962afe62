//! Keeps machine code between runs. An entry is run as it is, so only one that no other user could
//! have written is trusted. Whatever is wrong with the cache, the component is just compiled again.

use std::cmp::Reverse;
use std::fs::{self, File, Metadata};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::path::{Path, PathBuf};

use directories::ProjectDirs;
use tempfile::NamedTempFile;
use wasmtime::Engine;
use wasmtime::component::Component;

use crate::storage::create_private_folder;

/// Enough for a few releases to be used side by side.
const KEPT_ENTRIES: usize = 16;
const READ_BYTES: usize = 128 << 10;

/// Each kind of component has a folder, so that one kind cannot crowd another out.
pub fn default_folder(name: &str) -> Option<PathBuf> {
    Some(ProjectDirs::from("", "", "safety-stack")?.cache_dir().join(name))
}

pub fn load_or_compile<W: AsRef<[u8]>>(
    wasmtime: &Engine,
    folder: Option<&Path>,
    wasm: impl FnOnce() -> wasmtime::Result<W>,
    digest: &str,
) -> wasmtime::Result<Component> {
    let Some(folder) = folder.filter(|folder| prepare(folder)) else {
        return Component::from_binary(wasmtime, wasm()?.as_ref());
    };
    let mut compatibility = DefaultHasher::new();
    wasmtime.precompile_compatibility_hash().hash(&mut compatibility);
    let name = format!("{digest}-{:016x}", compatibility.finish());
    if let Some(component) = load(wasmtime, folder, &name, path_to_open_file) {
        return Ok(component);
    }
    let component = Component::from_binary(wasmtime, wasm()?.as_ref())?;
    if component.serialize().is_ok_and(|code| store(folder, &name, &code).is_ok()) {
        prune(folder);
    }
    Ok(component)
}

fn prepare(folder: &Path) -> bool {
    create_private_folder(folder).is_ok() && folder.metadata().is_ok_and(|metadata| only_we_can_write(&metadata))
}

/// `path_to_map` must lead to the open file that it is given, or nowhere.
#[expect(unsafe_code, reason = "wasmtime cannot validate machine code")]
fn load(wasmtime: &Engine, folder: &Path, name: &str, path_to_map: fn(&File, PathBuf) -> PathBuf) -> Option<Component> {
    let path = folder.join(name);
    let mut file = open_trusted(&path)?;
    let mut stored_checksum = [0; 4];
    let code_bytes = file.metadata().ok()?.len().checked_sub(size_of_val(&stored_checksum) as u64)?;
    let actual_checksum = checksum(name, BufReader::with_capacity(READ_BYTES, (&file).take(code_bytes))).ok()?;
    file.read_exact(&mut stored_checksum).ok().filter(|()| stored_checksum == actual_checksum)?;

    // SAFETY, for both: only this user could have written these bytes, and the checksum shows that they are what
    // `store` got from `Component::serialize`. An entry is replaced by renaming, so an open one never changes.
    unsafe { Component::deserialize_file(wasmtime, path_to_map(&file, path)) }.ok().or_else(|| {
        // Mapping halves the time of a start, but a file system may forbid running what is mapped from it.
        let mut code = Vec::new();
        file.rewind().and_then(|()| file.take(code_bytes).read_to_end(&mut code)).ok()?;
        unsafe { Component::deserialize(wasmtime, code) }.ok()
    })
}

fn open_trusted(path: &Path) -> Option<File> {
    if !path.symlink_metadata().ok()?.is_file() {
        return None;
    }
    // The open file is what is judged, since a path can be pointed elsewhere at any time.
    File::open(path).ok().filter(|file| file.metadata().is_ok_and(|metadata| only_we_can_write(&metadata)))
}

fn store(folder: &Path, name: &str, code: &[u8]) -> io::Result<()> {
    let mut file = NamedTempFile::new_in(folder)?;
    file.write_all(code)?;
    file.write_all(&checksum(name, code)?)?;
    file.persist(folder.join(name))?;
    Ok(())
}

/// Detects damage, and an entry under another's name.
fn checksum(name: &str, mut code: impl BufRead) -> io::Result<[u8; 4]> {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(name.as_bytes());
    while let bytes @ [_, ..] = code.fill_buf()? {
        hasher.update(bytes);
        let read = bytes.len();
        code.consume(read);
    }
    Ok(hasher.finalize().to_le_bytes())
}

fn prune(folder: &Path) {
    let mut entries: Vec<_> = folder.read_dir().into_iter().flatten().flatten().collect();
    entries.sort_by_cached_key(|entry| Reverse(entry.metadata().and_then(|metadata| metadata.modified()).ok()));
    for entry in entries.iter().skip(KEPT_ENTRIES) {
        // Another process may have removed it first.
        let _ = fs::remove_file(entry.path());
    }
}

#[cfg(unix)]
#[expect(unsafe_code, reason = "the standard library does not give the user's id")]
fn only_we_can_write(metadata: &Metadata) -> bool {
    use std::os::unix::fs::MetadataExt;
    // SAFETY: `geteuid` takes nothing and cannot fail.
    metadata.uid() == unsafe { libc::geteuid() } && metadata.mode() & 0o022 == 0
}

/// Elsewhere the cache lies in the user's profile, which the system keeps private.
#[cfg(not(unix))]
fn only_we_can_write(_: &Metadata) -> bool {
    true
}

#[cfg(unix)]
fn path_to_open_file(file: &File, _: PathBuf) -> PathBuf {
    format!("/dev/fd/{}", std::os::fd::AsRawFd::as_raw_fd(file)).into()
}

#[cfg(not(unix))]
fn path_to_open_file(_: &File, path: PathBuf) -> PathBuf {
    path
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use std::os::unix::fs::{MetadataExt, PermissionsExt};

    use super::*;

    const EMPTY_COMPONENT: &[u8] = b"\0asm\x0d\0\x01\0";

    fn run(folder: &Path, digest: &str) -> Vec<PathBuf> {
        load_or_compile(&Engine::default(), Some(folder), || Ok(EMPTY_COMPONENT), digest).unwrap();
        folder.read_dir().into_iter().flatten().map(|entry| entry.unwrap().path()).collect()
    }

    fn is_replaced_after(change: impl Fn(&Path)) -> bool {
        let home = tempfile::tempdir().unwrap();
        let folder = home.path().join("cache");
        let entry = run(&folder, "a").remove(0);
        change(&entry);
        let before = File::open(&entry).unwrap();
        run(&folder, "a");
        before.metadata().unwrap().ino() != entry.metadata().unwrap().ino()
    }

    #[test]
    fn only_a_sound_private_entry_is_reused() {
        assert!(!is_replaced_after(|_| ()));
        assert!(is_replaced_after(|entry| fs::write(entry, b"").unwrap()));
        assert!(is_replaced_after(|entry| fs::set_permissions(entry, PermissionsExt::from_mode(0o666)).unwrap()));
        assert!(is_replaced_after(|entry| {
            let mut bytes = fs::read(entry).unwrap();
            bytes[200] ^= 1;
            fs::write(entry, bytes).unwrap();
        }));
    }

    #[test]
    fn an_entry_that_cannot_be_mapped_is_read() {
        let home = tempfile::tempdir().unwrap();
        let folder = home.path().join("cache");
        let entry = run(&folder, "a").remove(0);
        let name = entry.file_name().unwrap().to_str().unwrap();
        assert!(load(&Engine::default(), &folder, name, |_, path| path.with_extension("absent")).is_some());
    }

    #[test]
    fn a_shared_or_impossible_folder_is_left_alone() {
        let home = tempfile::tempdir().unwrap();
        fs::set_permissions(home.path(), PermissionsExt::from_mode(0o777)).unwrap();
        assert!(run(home.path(), "a").is_empty());
        fs::write(home.path().join("file"), b"").unwrap();
        assert!(run(&home.path().join("file/cache"), "a").is_empty());
    }

    #[test]
    fn old_entries_are_pruned() {
        let home = tempfile::tempdir().unwrap();
        let counts = (0..20).map(|digest| run(&home.path().join("cache"), &digest.to_string()).len());
        assert_eq!(counts.max(), Some(KEPT_ENTRIES));
    }
}
