//! The parts of a model call's HTTP that every host needs.

use std::time::{Duration, UNIX_EPOCH};

use crate::decimal::decimal;
use crate::{Credential, ModelLayer, ModelOutcome, SetupError};

/// A host stops reading a model's response past this size.
pub const MAX_RESPONSE_BYTES: usize = 4 << 20;

impl Credential {
    /// The header's value, given that of the variable.
    pub fn value(&self, layer: ModelLayer, key: Option<&str>) -> Result<String, SetupError> {
        let refuse = |problem| SetupError(format!("{layer} needs an API key in {}, but {problem}", self.variable));
        let key = key.map(str::trim).filter(|key| !key.is_empty()).ok_or_else(|| refuse("it is not set"))?;
        if !key.bytes().all(|byte| byte == b' ' || byte.is_ascii_graphic()) {
            return Err(refuse("it holds characters that a header cannot carry"));
        }
        Ok(format!("{}{key}", self.prefix))
    }
}

impl ModelOutcome {
    /// A whole response. `now`, in seconds since the Unix epoch, is for a `Retry-After` that is a date.
    pub fn response(status: u16, retry_after: Option<&str>, now: f64, body: Vec<u8>) -> Self {
        let wait = retry_after.map(str::trim).and_then(|value| {
            let until_date = || httpdate::parse_http_date(value).ok()?.duration_since(UNIX_EPOCH).ok();
            let seconds = decimal(value).or_else(|| Some((until_date()?.as_secs_f64() - now).max(0.0)))?;
            Duration::try_from_secs_f64(seconds).ok()
        });
        let retry_after_ms = wait.map(|wait| wait.as_millis().try_into().unwrap_or(u32::MAX));
        Self::Response { status, retry_after_ms, body }
    }
}
