//! WASI 0.2 with nothing behind it, for toolchains whose runtimes import it unasked.
//!
//! Each function gives the emptiest value of its own type: no variables, arguments or folders, and a clock at zero.
//! Output is discarded, input is closed, "random" bytes are always the same, and files and sockets give errors.

use fastrand::Rng;
use wasmtime::component::types::{ComponentInstance, ComponentItem};
use wasmtime::component::{Linker, Resource, ResourceType, Type, Val};
use wasmtime::{Result, StoreContextMut, bail, ensure, format_err};

use super::instance::StoreData;

const HARMLESS: [&str; 4] = ["wasi:cli/", "wasi:clocks/", "wasi:io/", "wasi:random/"];
const FAILING: [&str; 3] = ["wasi:filesystem/", "wasi:http/", "wasi:sockets/"];
// The host's memory is outside the plugin's limit, so what a plugin can make it hold is capped here.
const MAX_HANDLES: u32 = 100_000;
const MAX_RANDOM_BYTES: u64 = 65_536;
const WRITE_BYTES: u64 = 4096;

type Context<'a> = StoreContextMut<'a, StoreData>;

pub struct Inert {
    numbers: Rng,
    handles: u32,
}

impl Default for Inert {
    fn default() -> Self {
        Self { numbers: Rng::with_seed(0), handles: 0 }
    }
}

/// Stands for every resource.
struct Nothing;

pub fn covers(import: &str) -> bool {
    import.contains("@0.2.") && HARMLESS.iter().chain(&FAILING).any(|package| import.starts_with(package))
}

pub fn link(linker: &mut Linker<StoreData>, import: &str, interface: &ComponentInstance) -> Result<()> {
    let (wasmtime, fails) = (linker.engine().clone(), FAILING.iter().any(|package| import.starts_with(package)));
    let mut instance = linker.instance(import)?;
    for (name, export) in interface.exports(&wasmtime) {
        match export.ty {
            ComponentItem::Resource(_) => instance.resource(name, ResourceType::host::<Nothing>(), |_, _| Ok(()))?,
            ComponentItem::ComponentFunc(_) => {
                let function = name.to_owned();
                instance.func_new(name, move |mut store, signature, arguments, results| {
                    ensure!(!function.starts_with("exit"), "it exited");
                    arguments.iter().try_for_each(|argument| release(&mut store, argument))?;
                    for (result, kind) in results.iter_mut().zip(signature.results()) {
                        *result = answer(&mut store, &function, arguments, &kind, fails)?;
                    }
                    Ok(())
                })?;
            }
            _ => {}
        }
    }
    Ok(())
}

fn answer(store: &mut Context<'_>, function: &str, arguments: &[Val], kind: &Type, fails: bool) -> Result<Val> {
    let numbers = &mut store.data_mut().inert.numbers;
    Ok(match (function, arguments) {
        ("get-random-bytes" | "get-insecure-random-bytes", [Val::U64(count)]) => {
            ensure!(*count <= MAX_RANDOM_BYTES, "it asked for more than {MAX_RANDOM_BYTES} random bytes");
            Val::List((0..*count).map(|_| Val::U8(numbers.u8(..))).collect())
        }
        ("get-random-u64" | "get-insecure-random-u64", _) => Val::U64(numbers.u64(..)),
        ("poll", [Val::List(pollables)]) => Val::List((0..).zip(pollables).map(|(index, _)| Val::U32(index)).collect()),
        ("[method]pollable.ready", _) => Val::Bool(true),
        ("[method]output-stream.check-write", _) => Val::Result(Ok(Some(Box::new(Val::U64(WRITE_BYTES))))),
        _ => {
            empty(store, kind, fails || function.starts_with("[method]input-stream.") || function.ends_with("splice"))?
        }
    })
}

fn empty(store: &mut Context<'_>, kind: &Type, fails: bool) -> Result<Val> {
    let mut inner = |kind: &Type| empty(store, kind, fails);
    let mut payload = |kind: Option<Type>| kind.map(|kind| inner(&kind).map(Box::new)).transpose();
    let no_case = || format_err!("a type has no plain case");
    Ok(match kind {
        Type::Bool => Val::Bool(false),
        Type::U8 => Val::U8(0),
        Type::U16 => Val::U16(0),
        Type::U32 => Val::U32(0),
        Type::U64 => Val::U64(0),
        Type::String => Val::String(String::new()),
        Type::List(_) => Val::List(Vec::new()),
        Type::Option(_) => Val::Option(None),
        Type::Result(result) if fails => Val::Result(Err(payload(result.err())?)),
        Type::Result(result) => Val::Result(Ok(payload(result.ok())?)),
        Type::Enum(cases) => Val::Enum(cases.names().next().ok_or_else(no_case)?.into()),
        Type::Variant(cases) => {
            Val::Variant(cases.cases().find(|case| case.ty.is_none()).ok_or_else(no_case)?.name.into(), None)
        }
        Type::Tuple(tuple) => Val::Tuple(tuple.types().map(|kind| inner(&kind)).collect::<Result<_>>()?),
        Type::Record(record) => {
            Val::Record(record.fields().map(|field| Ok((field.name.into(), inner(&field.ty)?))).collect::<Result<_>>()?)
        }
        Type::Own(_) => {
            let handles = &mut store.data_mut().inert.handles;
            *handles += 1;
            ensure!(*handles <= MAX_HANDLES, "it opened more than {MAX_HANDLES} WASI resources");
            Val::Resource(Resource::<Nothing>::new_own(0).try_into_resource_any(store)?)
        }
        _ => bail!("it called a WASI function that has no empty result"),
    })
}

/// A call must give back each handle that it was lent.
fn release(store: &mut Context<'_>, argument: &Val) -> Result<()> {
    match argument {
        Val::Resource(handle) => handle.resource_drop(store),
        Val::List(items) => items.iter().try_for_each(|item| release(store, item)),
        _ => Ok(()),
    }
}
