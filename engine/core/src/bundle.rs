//! Settings and constitutions in one file, for hosts that read no others. `docs/hosts/README.md` gives the format.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::{Document, Settings, SetupError};

const FORMAT: &str = "safety-stack-bundle";
const VERSION: u32 = 1;

/// All that the operator wrote. It names the variables that hold keys, and never holds one.
#[derive(Clone, Debug, Default)]
pub struct Bundle {
    /// They refer to each document by its name.
    pub settings: Settings,
    /// The operator's constitutions. Writing [compiles](Document::compile) them, and they are read back so.
    pub documents: Vec<Document>,
}

#[derive(Deserialize)]
struct Heading {
    format: String,
    version: u32,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    format: String,
    version: u32,
    settings: Settings,
    constitutions: Vec<Entry>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    name: String,
    compiled: Box<RawValue>,
}

impl Bundle {
    /// Keeps only each file's own name, since its folder says nothing where the bundle is loaded.
    pub fn pack(mut settings: Settings, mut documents: Vec<Document>) -> Self {
        let mut names = BTreeMap::new();
        for (document, number) in documents.iter_mut().zip(1u32..) {
            let name = format!("{number}/{}", document.name.rsplit(['/', '\\']).next().unwrap_or_default());
            names.insert(std::mem::replace(&mut document.name, name.clone()), name);
        }
        for reference in settings.constitution_references() {
            if let Some(name) = names.get(reference.as_str()) {
                reference.clone_from(name);
            }
        }
        Self { settings, documents }
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote.
    pub fn read(bytes: &[u8]) -> Result<Self, SetupError> {
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        let heading = serde_json::from_slice::<Heading>(bytes).ok().filter(|heading| heading.format == FORMAT);
        let unknown = || SetupError("this is not a whole bundle; make one with `safety-stack bundle`".into());
        let Heading { version, .. } = heading.ok_or_else(unknown)?;
        if version != VERSION {
            return Err(SetupError(format!("the bundle has format {version}, and this release reads {VERSION}")));
        }
        let file: File =
            serde_json::from_slice(bytes).map_err(|error| SetupError(format!("in the bundle: {error}")))?;
        let document = |Entry { name, compiled }| Document { name, text: compiled.get().into() };
        Ok(Self { settings: file.settings, documents: file.constitutions.into_iter().map(document).collect() })
    }

    /// One line of JSON.
    pub fn to_bytes(self) -> Result<Vec<u8>, SetupError> {
        let entry = |document: Document| {
            let Document { name, text } = document.compile()?;
            Ok(Entry { name, compiled: RawValue::from_string(text).map_err(|error| SetupError(error.to_string()))? })
        };
        let Self { settings, documents } = self;
        let constitutions = documents.into_iter().map(entry).collect::<Result<_, SetupError>>()?;
        let file = File { format: FORMAT.into(), version: VERSION, settings, constitutions };
        serde_json::to_vec(&file).map_err(|error| SetupError(error.to_string()))
    }
}
