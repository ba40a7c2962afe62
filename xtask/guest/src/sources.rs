//! The files that a guest was built from.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use crate::{Error, workspace_root};

/// Lists the files whose change makes `module` stale, for `cargo:rerun-if-changed`.
///
/// `module` is a path returned by [`build_guest`](crate::build_guest). The list holds the
/// workspace's sources and included files, their manifests and the lock file.
pub fn source_files(module: &Path) -> Result<Vec<PathBuf>, Error> {
    let dep_info = module.with_extension("d");
    let rules = fs::read_to_string(&dep_info).map_err(Error::at(&dep_info))?;
    let root = workspace_root();
    let mut files = BTreeSet::from([root.join("Cargo.toml"), root.join("Cargo.lock")]);
    for source in prerequisites(&rules) {
        let source = root.join(source);
        let manifests =
            (source.ancestors()).take_while(|folder| folder.starts_with(&root)).map(|folder| folder.join("Cargo.toml"));
        files.extend(manifests);
        files.insert(source);
    }
    // Cargo reruns a build script every time if a file that it watches does not exist.
    Ok(files.into_iter().filter(|file| file.exists()).collect())
}

/// Reads cargo's Makefile rules, in which only spaces are escaped.
fn prerequisites(rules: &str) -> Vec<String> {
    const ESCAPED_SPACE: &str = "\0";
    (rules.replace("\\ ", ESCAPED_SPACE).lines())
        .filter_map(|rule| rule.split_once(": "))
        .flat_map(|(_output, inputs)| inputs.split(' '))
        .filter(|input| !input.is_empty())
        .map(|input| input.replace(ESCAPED_SPACE, " "))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::prerequisites;

    #[test]
    fn paths_may_hold_spaces_and_drive_letters() {
        let rules = "/my\\ work/a.wasm: /my\\ work/lib.rs C:\\wit\\engine.wit\n";
        assert_eq!(prerequisites(rules), ["/my work/lib.rs", "C:\\wit\\engine.wit"]);
    }
}
