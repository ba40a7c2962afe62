//! The host's part of a fetch: one lookup and one connection. The engine makes every judgement.

mod exchange;
mod network;

use std::error::Error;
use std::io;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use rustls::pki_types::ServerName;
use safety_stack_engine::{Decided, Decision, FetchCall, Fetched, Inbound, Outbound, PUBLIC_SUFFIXES, Rejected, Reply};
use tokio_rustls::TlsConnector;

use crate::Settings;
use exchange::exchange;
pub use network::{Network, SystemNetwork};

type Failure = Box<dyn Error + Send + Sync>;

pub(crate) struct Fetcher {
    network: Arc<dyn Network>,
    /// Loading the system's certificates is slow, so it waits for the first use.
    tls: OnceLock<Result<TlsConnector, rustls::Error>>,
}

impl Fetcher {
    pub fn new(network: Arc<dyn Network>) -> Arc<Self> {
        Arc::new(Self { network, tls: OnceLock::new() })
    }

    pub async fn perform(self: Arc<Self>, call: FetchCall) -> Reply {
        match call {
            FetchCall::Resolve { host, timeout_ms } => Reply::Resolved(within(timeout_ms, self.resolve(&host)).await),
            FetchCall::Send(outbound) => Reply::Received(within(outbound.timeout_ms, self.send(outbound)).await),
        }
    }

    async fn resolve(&self, host: &str) -> Result<Vec<String>, Failure> {
        Ok(self.network.resolve(host).await?.iter().map(ToString::to_string).collect())
    }

    async fn send(&self, outbound: Outbound) -> Result<Inbound, Failure> {
        let stream = self.network.connect(outbound.address.parse()?).await?;
        let Some(name) = outbound.tls_name.clone() else { return exchange(stream, outbound).await };
        let tls = self.tls.get_or_init(|| self.tls_connector()).clone()?;
        exchange(tls.connect(ServerName::try_from(name)?, stream).await?, outbound).await
    }

    fn tls_connector(&self) -> Result<TlsConnector, rustls::Error> {
        let mut config = crate::tls::client_config(self.network.roots())?;
        // A session ticket would tie one caller's fetch to another's, as a cookie does.
        config.resumption = rustls::client::Resumption::disabled();
        Ok(Arc::new(config).into())
    }
}

async fn within<T>(timeout_ms: u32, work: impl Future<Output = Result<T, Failure>>) -> Result<T, String> {
    match tokio::time::timeout(Duration::from_millis(timeout_ms.into()), work).await {
        Ok(outcome) => outcome.map_err(|failure| cause(&failure)),
        Err(_) => Err(format!("it took over {timeout_ms} ms (`egress.timeout_ms`)")),
    }
}

fn cause(failure: &Failure) -> String {
    let io_error = failure.downcast_ref::<io::Error>();
    match (io_error, io_error.and_then(|error| error.get_ref()?.downcast_ref())) {
        // The full message would quote the host, and names that the server chose.
        (_, Some(rustls::Error::InvalidCertificate(_))) => "the certificate is not trusted for this host".into(),
        (Some(error), _) if error.raw_os_error().is_some() => error.kind().to_string(),
        _ => failure.to_string(),
    }
}

/// The list is large, so the engine gets it only if there is a wildcard to check.
pub(crate) fn public_suffixes(settings: &Settings) -> &'static str {
    if settings.egress.has_wildcards() { PUBLIC_SUFFIXES } else { "" }
}

/// After a trap the engine records and returns an ordinary decision, in place of the fetch's result.
pub(crate) fn result(Decided { json, .. }: Decided) -> Result<Fetched, Rejected> {
    serde_json::from_slice(&json).map_err(|error| {
        Rejected(serde_json::from_slice(&json).map_or(error.to_string(), |decision: Decision| decision.rationale))
    })
}
