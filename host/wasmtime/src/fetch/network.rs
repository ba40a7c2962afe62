//! Names, sockets and root certificates.

use std::io;
use std::net::{IpAddr, SocketAddr};

use tokio::net::{TcpStream, lookup_host};

use crate::Started;

/// What fetches run on. Whatever it answers, the engine's checks apply.
pub trait Network: Send + Sync {
    /// All the addresses of a full name.
    fn resolve(&self, host: &str) -> Started<io::Result<Vec<IpAddr>>>;

    /// Connects to an address that the engine has checked.
    fn connect(&self, address: SocketAddr) -> Started<io::Result<TcpStream>>;

    /// Certificates, in DER, to trust in place of the system's.
    fn roots(&self) -> Option<Vec<Vec<u8>>> {
        None
    }
}

/// The system's resolver, and direct connections.
pub struct SystemNetwork;

impl Network for SystemNetwork {
    fn resolve(&self, host: &str) -> Started<io::Result<Vec<IpAddr>>> {
        // The final dot keeps search domains from turning it into another name.
        let name = format!("{host}.");
        Box::pin(async move { Ok(lookup_host((name, 0)).await?.map(|address| address.ip()).collect()) })
    }

    fn connect(&self, address: SocketAddr) -> Started<io::Result<TcpStream>> {
        Box::pin(TcpStream::connect(address))
    }
}
