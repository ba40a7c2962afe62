//! The component's two functions, for a host that links a plugin in. There is no sandbox then.

use crate::{Host, Plugin, Report, Request};

/// The bytes that [`inspect`] takes, from settings as JSON.
pub fn prepare<P: Plugin>(settings: &str) -> Result<Vec<u8>, String> {
    // By way of a value, so that an error does not cite lines of JSON that the operator never wrote.
    let settings =
        serde_json::from_str(settings).and_then(serde_json::from_value).map_err(|error| error.to_string())?;
    postcard::to_allocvec(&P::prepare(settings)?).map_err(|error| error.to_string())
}

/// Runs a fresh copy of the plugin on `request`.
pub fn inspect<P: Plugin>(prepared: &[u8], request: &Request, host: &mut impl Host) -> Result<Vec<Report>, String> {
    postcard::from_bytes::<P>(prepared).map_err(|error| error.to_string())?.inspect(request, host)
}
