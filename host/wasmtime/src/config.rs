//! Reads the files that a stack is set up from.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use safety_stack_engine::settings::is_file_reference;
use safety_stack_engine::{Document, Settings, SetupError};

const MAX_FILE_MIB: u64 = 5;

/// Loads settings from a TOML file. Paths of constitutions and plugins in it are relative to the file.
pub fn load_settings(path: &Path) -> Result<Settings, SetupError> {
    let text = read_text("configuration", path)?;
    let text = text.trim_start_matches('\u{feff}');
    // The line itself is not shown, since a misplaced one may hold a key.
    let mut settings: Settings = toml::from_str(text).map_err(|error| {
        let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        SetupError(format!("{}, line {}: {}", path.display(), before.split('\n').count(), error.message().trim_end()))
    })?;
    let folder = path.parent().unwrap_or(Path::new(""));
    let anchor = |reference: &mut String| {
        let joined = folder.join(&reference).into_os_string().into_string();
        *reference = joined.map_err(|_| SetupError(format!("the path of {} is not UTF-8", path.display())))?;
        Ok(())
    };
    settings.constitution_references().filter(|reference| is_file_reference(reference)).try_for_each(anchor)?;
    settings.plugin_paths().try_for_each(anchor)?;
    Ok(settings)
}

/// Reads each constitution file that the settings refer to, once.
pub(crate) fn read_constitutions(settings: &mut Settings) -> Result<Vec<Document>, SetupError> {
    let names: BTreeSet<_> = settings.constitution_references().filter(|name| is_file_reference(name)).collect();
    let read = |name: &mut String| Ok(Document { text: read_text("constitution", name.as_ref())?, name: name.clone() });
    names.into_iter().map(read).collect()
}

/// Reads a configuration, a constitution or the like, which an error calls `kind`. It must be UTF-8, or UTF-16 with its
/// byte-order mark, of up to 5 MiB.
pub fn read_text(kind: &str, path: &Path) -> Result<String, SetupError> {
    match encoding_rs::UTF_8.decode(&read_bytes(kind, path, MAX_FILE_MIB)?) {
        (text, _, false) => Ok(text.into_owned()),
        (_, encoding, true) => {
            Err(SetupError(format!("cannot read the {kind} {}: it is not {}", path.display(), encoding.name())))
        }
    }
}

pub(crate) fn read_bytes(kind: &str, path: &Path, limit_mib: u64) -> Result<Vec<u8>, SetupError> {
    let refuse = |cause: String| SetupError(format!("cannot read the {kind} {}: {cause}", path.display()));
    let limit = limit_mib << 20;
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(limit + 1).read_to_end(&mut bytes));
    if read.map_err(|error| refuse(error.to_string()))? as u64 > limit {
        return Err(refuse(format!("it is larger than {limit_mib} MiB")));
    }
    Ok(bytes)
}
