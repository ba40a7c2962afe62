//! The service from its start to its end.

use std::io;
use std::net::{SocketAddr, ToSocketAddrs};
use std::sync::Arc;

use safety_stack_engine::SetupError;
use safety_stack_host::{BuildError, KeyStore};
use tokio::net::{TcpListener, TcpSocket};
use tokio::sync::Mutex;
use tokio::task::block_in_place;
use tokio::time::{sleep, timeout};

use crate::keys::Keyring;
use crate::loader::Loader;
use crate::shutdown::Phase;
use crate::signals::{Stop, reload_on_hangup};
use crate::{Service, Source, connections, routes};

/// Connections that the system holds until they are accepted.
const BACKLOG: u32 = 4096;

/// A service that has built its stacks and bound its address. It needs Tokio's multi-threaded runtime.
pub struct Server {
    service: Service,
    listener: TcpListener,
    url: String,
    stop: Stop,
}

impl Server {
    /// Does all that can fail, and takes over SIGTERM, SIGINT and SIGHUP.
    pub async fn start(source: impl Source, keys: Arc<dyn KeyStore>) -> Result<Self, BuildError> {
        let mut loader = Loader::new(source);
        let (settings, server) = loader.read()?;
        let keys = Keyring::load(keys).await.map_err(SetupError)?;
        let address = resolve(&server.listen)?;
        let is_loopback = address.ip().to_canonical().is_loopback();
        if !is_loopback && keys.active().is_empty() {
            let remedy = "Make one with `safety-stack keys create`, with the same data directory";
            return Err(SetupError(format!("{address} is not loopback, so it needs an API key. {remedy}")).into());
        }
        let generation = block_in_place(|| loader.build((settings, server), &keys.profiles(), None))?;
        let scheme = if generation.tls.is_some() { "https" } else { "http" };
        if !is_loopback && generation.tls.is_none() {
            tracing::warn!(
                "without `server.tls` or a proxy that adds TLS, keys and text cross the network in the clear"
            );
        }

        let service = Service::new(generation, keys, Arc::new(Mutex::new(loader)));
        let cannot_listen = |error: io::Error| SetupError(format!("cannot listen on {address}: {error}"));
        let listener = bind(address).map_err(cannot_listen)?;
        let url = format!("{scheme}://{}", listener.local_addr().map_err(cannot_listen)?);
        let stop = reload_on_hangup(service.clone()).and_then(|()| Stop::listen());
        let stop = stop.map_err(|error| SetupError(format!("cannot handle signals: {error}")))?;
        Ok(Self { service, listener, url, stop })
    }

    /// Where it listens, with the port that the system chose if it was given 0.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// Serves until it is told to stop, and then lets the requests under way finish. A second signal cuts that short.
    pub async fn run(self) {
        let Self { service, listener, url, mut stop } = self;
        let keys_required = service.keys().are_required();
        tracing::info!(url, keys_required, version = env!("CARGO_PKG_VERSION"), "listening");
        let accepting = tokio::spawn(connections::accept(listener, service.clone(), routes::router(service.clone())));
        tokio::select! {
            () = service.keys().keep_in_step() => {}
            () = service.clone().watch_files() => {}
            () = service.keep_up_log() => {}
            () = async {
                stop.requested().await;
                tracing::info!("shutting down");
                service.shutdown().enter(Phase::Leaving);
                let _ = timeout(service.generation().server.shutdown_delay(), stop.requested()).await;
            } => {}
        }
        accepting.abort();
        let _ = accepting.await;
        let patience = async {
            tokio::select! {
                () = sleep(service.generation().server.shutdown_timeout()) => {}
                () = stop.requested() => {}
            }
        };
        service.shutdown().close(patience).await;
        tracing::info!("stopped");
    }
}

fn resolve(listen: &str) -> Result<SocketAddr, SetupError> {
    let refuse = |cause: String| SetupError(format!("cannot listen on {listen:?}, which must be HOST:PORT: {cause}"));
    let addresses = listen.to_socket_addrs().map_err(|error| refuse(error.to_string()))?;
    addresses.min_by_key(SocketAddr::is_ipv6).ok_or_else(|| refuse("the host has no address".into()))
}

fn bind(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    // On Windows this would let another program take the port.
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind(address)?;
    socket.listen(BACKLOG)
}
