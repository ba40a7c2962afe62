//! Accepts connections, within their bound, and speaks HTTP/1.1 on each.

use std::pin::pin;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use axum::Router;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite};
use tokio::net::{TcpListener, TcpStream};
use tokio::time::{sleep, timeout};

use crate::admission::Place;
use crate::shutdown::Phase;
use crate::stall::StallGuard;
use crate::{Service, exchange, logging};

/// This many connections past the bound are taken, to be told so. Any more wait in the system's backlog.
const SURPLUS: usize = 128;
const SURPLUS_TIMEOUT: Duration = Duration::from_secs(2);
const ACCEPT_AGAIN_IN: Duration = Duration::from_millis(20);
/// For each connection's buffers, and so also for a request's headers.
const BUFFER_BYTES: usize = 64 << 10;
const LINGER: Duration = Duration::from_secs(5);
const LINGER_IN_SILENCE: Duration = Duration::from_millis(250);

struct Connection {
    service: Service,
    router: TowerToHyperService<Router>,
    is_surplus: bool,
}

/// Runs until it is dropped.
pub(crate) async fn accept(listener: TcpListener, service: Service, router: Router) {
    let open = &service.load().connections;
    let most = || service.generation().server.max_connections.get() as usize;
    loop {
        if open.load(Relaxed) >= most().saturating_add(SURPLUS) {
            sleep(ACCEPT_AGAIN_IN).await;
            continue;
        }
        match listener.accept().await {
            Ok((socket, _)) => {
                let (router, is_surplus) =
                    (TowerToHyperService::new(router.clone()), open.fetch_add(1, Relaxed) >= most());
                service.spawn(Connection { service: service.clone(), router, is_surplus }.run(socket));
            }
            Err(error) => {
                logging::failure("cannot accept a connection", &error.to_string());
                sleep(ACCEPT_AGAIN_IN).await;
            }
        }
    }
}

impl Connection {
    async fn run(self, socket: TcpStream) {
        // This fails only on a socket that is closed already.
        let _ = socket.set_nodelay(true);
        let generation = self.service.generation();
        let patience = if self.is_surplus { SURPLUS_TIMEOUT } else { generation.server.header_timeout() };
        let (socket, tls) = (StallGuard::new(socket, generation.server.send_timeout()), generation.tls.clone());
        // An open connection must not keep old stacks in memory.
        drop(generation);
        let Some(tls) = tls else { return self.speak(socket, patience).await };
        let secured = async {
            tokio::select! {
                handshake = timeout(patience, tls.accept(socket)) => if let Ok(Ok(stream)) = handshake {
                    self.speak(stream, patience).await;
                },
                () = self.service.shutdown().reaches(Phase::Closing) => {}
            }
        };
        // Boxed, so that plain connections do not pay for its size.
        Box::pin(secured).await;
    }

    async fn speak(&self, mut stream: impl AsyncRead + AsyncWrite + Unpin, patience: Duration) {
        let shutdown = self.service.shutdown();
        let answer = service_fn(|request| {
            exchange::serve(&self.router, Place::new(self.service.clone(), self.is_surplus), self.is_surplus, request)
        });
        let outcome = {
            let mut http = http1::Builder::new();
            http.timer(TokioTimer::new()).header_read_timeout(patience).max_buf_size(BUFFER_BYTES);
            let mut connection = pin!(http.serve_connection(TokioIo::new(&mut stream), answer));
            tokio::select! {
                biased;
                outcome = &mut connection => outcome,
                () = shutdown.reaches(Phase::Closing) => {
                    connection.as_mut().graceful_shutdown();
                    tokio::select! {
                        outcome = connection => outcome,
                        () = shutdown.reaches(Phase::OutOfTime) => return,
                    }
                }
            }
        };
        if outcome.err().is_none_or(|error| error.is_parse()) {
            let _ = timeout(LINGER, discard_input(stream)).await;
        }
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.service.load().connections.fetch_sub(1, Relaxed);
    }
}

/// Closing with input unread resets the connection, and a client that is still sending never sees its refusal.
async fn discard_input(mut stream: impl AsyncRead + Unpin) {
    let mut ignored = vec![0; BUFFER_BYTES];
    while let Ok(Ok(1..)) = timeout(LINGER_IN_SILENCE, stream.read(&mut ignored)).await {}
}
