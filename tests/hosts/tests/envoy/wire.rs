//! An HTTP/1.1 client that shows each byte, and sends each when it is told to.

use std::io::{Read, Write};
use std::net::TcpStream;

use crate::stage::{CHAT, PATIENCE, chat};

pub struct Wire {
    socket: TcpStream,
    heard: Vec<u8>,
}

impl Wire {
    pub fn open(address: &str, line: &str, headers: &str) -> Self {
        let mut wire = Self { socket: TcpStream::connect(address).unwrap(), heard: Vec::new() };
        wire.socket.set_read_timeout(Some(PATIENCE)).unwrap();
        wire.send(&format!("{line} HTTP/1.1\r\nhost: test\r\nconnection: close\r\n{headers}\r\n\r\n"));
        wire
    }

    pub fn post(address: &str, path: &str, body: &str) -> Self {
        let mut wire = Self::open(address, &format!("POST {path}"), &format!("content-length: {}", body.len()));
        wire.send(body);
        wire
    }

    pub fn send(&mut self, text: &str) {
        self.socket.write_all(text.as_bytes()).unwrap();
    }

    #[track_caller]
    pub fn until(&mut self, has_enough: impl Fn(&str) -> bool) {
        let mut bytes = [0; 4096];
        while !has_enough(&String::from_utf8_lossy(&self.heard)) {
            let count = self.socket.read(&mut bytes).unwrap_or_default();
            assert!(count > 0, "no more came after {}", String::from_utf8_lossy(&self.heard));
            self.heard.extend(&bytes[..count]);
        }
    }

    /// All that came, which must hold each of these.
    #[track_caller]
    pub fn ends_with_all(mut self, parts: &[&str]) -> String {
        self.socket.read_to_end(&mut self.heard).unwrap();
        let heard = String::from_utf8(self.heard).unwrap();
        assert!(parts.iter().all(|part| heard.contains(part)), "{parts:?} are not all in {heard:.2000}");
        heard
    }
}

#[track_caller]
pub fn assert_serves(address: &str) {
    Wire::post(address, CHAT, &chat("echo", "Are you there?")).ends_with_all(&["200 OK", "Are you there?"]);
}
