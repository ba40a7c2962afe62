//! Reads what the build script made of the engine's own YAML files.

use safety_stack_scanner::Plan;
use serde::de::DeserializeOwned;
use serde::de::value::{Error, StrDeserializer};

use crate::SetupError;

pub(crate) fn unpack<T: DeserializeOwned>(packed: &[u8]) -> Result<T, SetupError> {
    postcard::from_bytes(packed).map_err(|error| SetupError(error.to_string()))
}

/// Patterns, each with the variant of `T` that its file names.
pub(crate) fn labelled_plans<T: DeserializeOwned>(packed: &[u8]) -> Result<(Vec<T>, Vec<Plan>), SetupError> {
    let (names, plans): (Vec<String>, _) = unpack(packed)?;
    let labels = names.iter().map(|name| T::deserialize(StrDeserializer::<Error>::new(name)));
    Ok((labels.collect::<Result<_, _>>().map_err(|error| SetupError(error.to_string()))?, plans))
}
