//! The component's two functions, for a host that links a plugin in. There is no sandbox then.

use crate::{Host, Plugin, Report, Request};

/// The bytes that [`inspect`] takes, from settings as JSON.
pub fn prepare<P: Plugin>(settings: &str) -> Result<Vec<u8>, String> {
    // By way of a value, so that an error does not cite lines of JSON that the operator never wrote.
    let settings: serde_json::Value = serde_json::from_str(settings).map_err(|error| error.to_string())?;
    let settings = serde_path_to_error::deserialize(settings).map_err(|error| {
        let (key, cause) = (format!("`{}`", error.path()), error.inner().to_string());
        if error.path().iter().len() == 0 || cause.contains(&key) { cause } else { format!("{key}: {cause}") }
    })?;
    postcard::to_allocvec(&P::prepare(settings)?).map_err(|error| error.to_string())
}

/// Runs a fresh copy of the plugin on `request`.
pub fn inspect<P: Plugin>(prepared: &[u8], request: &Request, host: &mut impl Host) -> Result<Vec<Report>, String> {
    postcard::from_bytes::<P>(prepared).map_err(|error| error.to_string())?.inspect(request, host)
}
