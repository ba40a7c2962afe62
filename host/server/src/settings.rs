//! The `[server]` table.

use std::num::{NonZeroU16, NonZeroU32};
use std::path::PathBuf;
use std::time::Duration;

use safety_stack_engine::{Settings, SetupError};
use serde::Deserialize;

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct ServerSettings {
    pub listen: String,
    pub tls: Option<TlsSettings>,
    pub max_connections: NonZeroU32,
    pub max_requests: NonZeroU32,
    pub max_in_flight_mib: NonZeroU32,
    header_timeout_seconds: NonZeroU16,
    body_timeout_seconds: NonZeroU16,
    send_timeout_seconds: NonZeroU16,
    shutdown_delay_seconds: u16,
    shutdown_timeout_seconds: u16,
    pub watch_files: bool,
    pub log_requests: bool,
    pub console_records: NonZeroU32,
    pub retention_days: Option<NonZeroU16>,
    pub webhook: Option<WebhookSettings>,
}

/// PEM files.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct TlsSettings {
    pub certificate: PathBuf,
    pub key: PathBuf,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct WebhookSettings {
    pub url: String,
    pub secret_variable: Option<String>,
    pub timeout_seconds: Option<NonZeroU16>,
}

impl Default for ServerSettings {
    fn default() -> Self {
        let count = |count| NonZeroU32::new(count).unwrap_or(NonZeroU32::MIN);
        let timeout = NonZeroU16::new(30).unwrap_or(NonZeroU16::MIN);
        Self {
            listen: "127.0.0.1:8080".into(),
            tls: None,
            max_connections: count(4096),
            max_requests: count(2048),
            max_in_flight_mib: count(32),
            header_timeout_seconds: timeout,
            body_timeout_seconds: timeout,
            send_timeout_seconds: timeout,
            shutdown_delay_seconds: 0,
            shutdown_timeout_seconds: 20,
            watch_files: true,
            log_requests: false,
            console_records: count(2_000_000),
            retention_days: None,
            webhook: None,
        }
    }
}

impl ServerSettings {
    pub fn of(settings: &Settings) -> Result<Self, SetupError> {
        serde_path_to_error::deserialize(serde_json::Value::Object(settings.server.clone()))
            .map_err(|error| SetupError(format!("`server.{}`: {}", error.path(), error.inner())))
    }

    pub fn header_timeout(&self) -> Duration {
        seconds(self.header_timeout_seconds.get())
    }

    pub fn body_timeout(&self) -> Duration {
        seconds(self.body_timeout_seconds.get())
    }

    pub fn send_timeout(&self) -> Duration {
        seconds(self.send_timeout_seconds.get())
    }

    pub fn shutdown_delay(&self) -> Duration {
        seconds(self.shutdown_delay_seconds)
    }

    pub fn shutdown_timeout(&self) -> Duration {
        seconds(self.shutdown_timeout_seconds)
    }
}

fn seconds(count: u16) -> Duration {
    Duration::from_secs(count.into())
}
