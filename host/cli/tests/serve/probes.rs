//! Ways to watch a server, and to hold it in a state, for the tests of its operation.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, OnceLock};

use reqwest::RequestBuilder;
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpSocket, TcpStream};
use tokio::task::JoinHandle;

use crate::mock_server::{MockServer, response, verdict};
use crate::support::{Call, Reply, Server, User, eventually};

pub const ADJUDICATE: &str = "/api/v1/pdp/adjudicate";

impl Server {
    pub fn judge(&self, message: &str) -> RequestBuilder {
        self.post(ADJUDICATE, &json!({"message": message}))
    }

    pub async fn verdict(&self, message: &str) -> Value {
        self.judge(message).reply().await.has_status(200).json()["decision"].clone()
    }

    /// The value of one series, named as on the page but without the prefix.
    pub async fn metric(&self, series: &str) -> Option<f64> {
        let page = self.get("/metrics").reply().await.has_status(200).text;
        page.lines().find_map(|line| line.strip_prefix(&format!("safety_stack_{series} "))?.parse().ok())
    }

    pub async fn wait_for_metric(&self, series: &str, value: u32) {
        eventually(&format!("{series} = {value}"), async || self.metric(series).await == Some(value.into())).await;
    }

    pub fn address(&self) -> std::net::SocketAddr {
        self.url.split_once("://").unwrap().1.parse().unwrap()
    }

    /// A connection with a small receive buffer, on which `bytes` have been sent.
    pub async fn send_raw(&self, bytes: impl AsRef<[u8]>) -> TcpStream {
        let socket = TcpSocket::new_v4().unwrap();
        socket.set_recv_buffer_size(4096).unwrap();
        let mut stream = socket.connect(self.address()).await.unwrap();
        stream.write_all(bytes.as_ref()).await.unwrap();
        stream
    }
}

/// The head of a request to adjudicate. `headers` end with CRLF.
pub fn head(length: usize, headers: &str) -> String {
    format!("POST {ADJUDICATE} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {length}\r\n{headers}\r\n")
}

pub async fn read_to_end(mut stream: TcpStream) -> String {
    let mut text = String::new();
    let reading = tokio::time::timeout(std::time::Duration::from_secs(60), stream.read_to_string(&mut text));
    reading.await.expect("the server kept the connection open").unwrap();
    text
}

pub fn in_background(request: RequestBuilder) -> JoinHandle<Reply> {
    tokio::spawn(request.reply())
}

/// An Ollama that finds nothing wrong, and answers no chat until it is released.
pub struct HeldModel {
    server: MockServer,
    released: Arc<OnceLock<()>>,
    chats: Arc<AtomicUsize>,
}

impl HeldModel {
    /// Settings under which nothing times out while the model is held.
    pub const PATIENT: &str = "tier1.timeout_ms = 120000\nguardian.timeout_ms = 120000\n";

    pub fn start() -> Self {
        let (released, chats) = (Arc::new(OnceLock::new()), Arc::new(AtomicUsize::new(0)));
        let (gate, counter) = (released.clone(), chats.clone());
        let server = MockServer::ollama(move |_| {
            counter.fetch_add(1, SeqCst);
            gate.wait();
            response(200, &verdict(false))
        });
        Self { server, released, chats }
    }

    pub fn serve(&self, user: User, config: &str) -> Server {
        let config = format!("{}{config}", Self::PATIENT);
        Server::start_with(user, &config, |command| command.env("GUARDIAN_OLLAMA_URL", &self.server.url))
    }

    pub fn chats(&self) -> usize {
        self.chats.load(SeqCst)
    }

    pub async fn is_asked(&self) {
        eventually("a question to the model", async || self.chats() > 0).await;
    }

    pub fn release(&self) {
        self.released.set(()).unwrap();
    }
}
