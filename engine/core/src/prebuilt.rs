//! Reads what the build script made of the shipped constitutions and the engine's own YAML files.

use safety_stack_scanner::Plan;
use serde::de::DeserializeOwned;
use serde::de::value::{Error, StrDeserializer};

use crate::SetupError;
use crate::constitution::Constitution;

/// The id of each shipped constitution, and what the build script read from its file.
pub(crate) const SHIPPED: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/shipped.rs"));

pub(crate) fn unpack<T: DeserializeOwned>(packed: &[u8]) -> Result<T, SetupError> {
    postcard::from_bytes(packed).map_err(|error| SetupError(error.to_string()))
}

/// Patterns, each with the variant of `T` that its file names.
pub(crate) fn labelled_plans<T: DeserializeOwned>(packed: &[u8]) -> Result<(Vec<T>, Vec<Plan>), SetupError> {
    let (names, plans): (Vec<String>, _) = unpack(packed)?;
    let labels = names.iter().map(|name| T::deserialize(StrDeserializer::<Error>::new(name)));
    Ok((labels.collect::<Result<_, _>>().map_err(|error| SetupError(error.to_string()))?, plans))
}

pub(crate) fn floor() -> Result<Constitution, SetupError> {
    unpack(SHIPPED.first().ok_or_else(no_floor)?.1)
}

pub(crate) fn no_floor() -> SetupError {
    SetupError("the floor is missing".into())
}
