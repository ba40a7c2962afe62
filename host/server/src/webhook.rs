//! Makes the webhook that the settings describe.

use std::num::NonZeroU16;
use std::time::Duration;

use safety_stack_engine::SetupError;
use safety_stack_host::{Stack, Webhook};

use crate::settings::WebhookSettings;

const DEFAULT_SECRET_VARIABLE: &str = "SAFETY_STACK_WEBHOOK_SECRET";
const DEFAULT_TIMEOUT_SECONDS: u16 = 15;

/// This blocks. A storage that never had a webhook announces what is appended from now on.
pub(crate) fn prepare(settings: &WebhookSettings, stack: &Stack) -> Result<Webhook, SetupError> {
    let refuse = |cause: String| SetupError(format!("`server.webhook`: {cause}"));
    let variable = settings.secret_variable.as_deref().unwrap_or(DEFAULT_SECRET_VARIABLE);
    // The name is not repeated unless it is ours, in case the secret itself was put there.
    let named = settings.secret_variable.as_ref().map_or(variable, |_| "that `secret_variable` names");
    let secret = std::env::var(variable).map_err(|_| refuse(format!("the variable {named} must hold its secret")))?;
    let timeout = settings.timeout_seconds.map_or(DEFAULT_TIMEOUT_SECONDS, NonZeroU16::get);
    let webhook = Webhook::new(&settings.url, &secret, Duration::from_secs(timeout.into())).map_err(refuse)?;
    let archive = stack.archive().ok_or_else(|| refuse("it needs an audit log that can be read".into()))?;
    // A log that fails now is reported when it is followed.
    let _ = archive.begin_announcing();
    Ok(webhook)
}
