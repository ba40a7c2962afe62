//! A plugin's code: found, checked against its pin, compiled and linked.

use std::borrow::Cow;
use std::num::NonZeroU32;

use safety_stack_engine::SetupError;
use safety_stack_engine::plugin::Journal;
use safety_stack_engine::settings::{Grant, PluginLimits, PluginSettings, is_file_reference};
use safety_stack_plugin::Capability;
use serde::Serialize;
use sha2::{Digest, Sha256};
use wasmtime::component::Linker;
use wasmtime::component::types::ComponentItem;
use wit_component::ComponentEncoder;

use super::bindings::{LinkedWorld, each};
use super::instance::{self, StoreData};
use super::{imports, inert, runtime};
use crate::code_cache;
use crate::config::read_bytes;

const MAX_FILE_MIB: u64 = 128;
/// The least time and output allowed while loading, which no request controls.
const LOADING_MS: NonZeroU32 = NonZeroU32::new(10_000).unwrap();
const LOADING_KIB: NonZeroU32 = NonZeroU32::new(16 << 10).unwrap();

struct Shipped {
    name: &'static str,
    digest: &'static str,
    wasm: &'static [u8],
}

static SHIPPED: &[Shipped] = include!(concat!(env!("OUT_DIR"), "/shipped.rs"));

/// The names of the plugins that this library embeds.
pub fn shipped_plugins() -> impl Iterator<Item = &'static str> {
    SHIPPED.iter().map(|shipped| shipped.name)
}

/// What a plugin is, and what it asks for.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct PluginDescription {
    /// The SHA-256 of its file, in hex: what `sha256` pins and audit records carry.
    pub digest: String,
    /// The size of its file, in bytes.
    pub size: usize,
    /// The capabilities that it imports.
    pub imports: Vec<Grant>,
    /// Those of them that it can do without.
    pub optional_imports: Vec<Grant>,
    /// The WASI interfaces that it imports, all of which are inert.
    pub inert_imports: Vec<String>,
}

/// A plugin that can run here, before it is given settings.
pub struct PluginCode {
    description: PluginDescription,
    pub(super) linked: LinkedWorld<StoreData>,
}

impl PluginCode {
    /// Loads a shipped plugin by name, or a `.wasm` file by path. This blocks while new code is compiled.
    pub fn open(name_or_path: &str) -> Result<Self, SetupError> {
        let path = is_file_reference(name_or_path).then(|| name_or_path.into());
        Self::of(name_or_path, &PluginSettings { path, ..PluginSettings::default() })
    }

    /// What it is, and what it asks for.
    pub fn description(&self) -> &PluginDescription {
        &self.description
    }

    pub(super) fn of(name: &str, section: &PluginSettings) -> Result<Self, SetupError> {
        let (wasm, digest) = match &section.path {
            Some(path) => {
                let wasm = read_bytes("plugin", path.as_ref(), MAX_FILE_MIB)?;
                let digest = hex::encode(Sha256::digest(&wasm));
                (Cow::Owned(wasm), digest)
            }
            None => {
                let shipped = SHIPPED.iter().find(|shipped| shipped.name == name).ok_or_else(|| unknown(name))?;
                (Cow::Borrowed(shipped.wasm), shipped.digest.into())
            }
        };
        section.check_pin(name, &digest)?;
        Self::link(&wasm, digest, loading(section.limits))
            .map_err(|error| SetupError(format!("the plugin `{name}` cannot be loaded: {error:#}")))
    }

    fn link(wasm: &[u8], digest: String, limits: PluginLimits) -> wasmtime::Result<Self> {
        let wasmtime = runtime::wasmtime().map_err(wasmtime::Error::msg)?;
        let cache = code_cache::default_folder("compiled-plugins");
        let component = code_cache::load_or_compile(wasmtime, cache.as_deref(), || as_component(wasm), &digest)?;

        let mut description = PluginDescription { digest, size: wasm.len(), ..PluginDescription::default() };
        let mut linker = Linker::new(wasmtime);
        imports::link(&mut linker)?;
        for (name, import) in component.component_type().imports(wasmtime) {
            let own = name.strip_prefix("safety-stack:plugin/").and_then(|rest| Some(rest.split_once("@0.1.")?.0));
            match (import.ty, Grant::ALL.into_iter().find(|grant| own == Some(grant.as_str()))) {
                (_, Some(grant)) => description.imports.push(grant),
                (ComponentItem::Type(_), _) => {}
                _ if own == Some("types") => {}
                (ComponentItem::ComponentInstance(interface), _) if inert::covers(name) => {
                    inert::link(&mut linker, name, &interface)?;
                    description.inert_imports.push(name.into());
                }
                _ => wasmtime::bail!("it imports `{}`, which no plugin is given", name.escape_debug()),
            }
        }
        let linked = LinkedWorld::new(linker.instantiate_pre(&component)?)?;

        let (optional, _) =
            instance::call(&linked, limits, Journal::default(), |plugin, store| plugin.call_optional_imports(store));
        let optional: Vec<Capability> = each(optional?);
        description.optional_imports =
            description.imports.iter().copied().filter(|grant| optional.contains(&(*grant).into())).collect();
        Ok(Self { description, linked })
    }
}

pub(super) fn loading(limits: PluginLimits) -> PluginLimits {
    PluginLimits { time_ms: limits.time_ms.max(LOADING_MS), output_kib: limits.output_kib.max(LOADING_KIB), ..limits }
}

/// Precompiled code is among what is refused: it would run unchecked.
fn as_component(wasm: &[u8]) -> wasmtime::Result<Cow<'_, [u8]>> {
    match wasm {
        [0, b'a', b's', b'm', _, _, 1, 0, ..] => Ok(wasm.into()),
        [0, b'a', b's', b'm', ..] => {
            let wrapped = ComponentEncoder::default().validate(true).module(wasm).and_then(|module| module.encode());
            wrapped.map(Cow::Owned).map_err(|error| wasmtime::format_err!("its core module is no plugin: {error:#}"))
        }
        _ => wasmtime::bail!("it is not WebAssembly"),
    }
}

fn unknown(name: &str) -> SetupError {
    let shipped = Vec::from_iter(shipped_plugins()).join(", ");
    SetupError(format!("there is no plugin `{name}`; give the path of a .wasm file, or one of these names: {shipped}"))
}
