//! Reads a database's URL. No message quotes it, since a password can be anywhere in one that is mistyped.

use std::net::IpAddr;

use percent_encoding::percent_decode_str;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use tokio_postgres::Config;
use tokio_postgres::config::{Host, SslMode, TargetSessionAttrs};
use tokio_postgres_rustls::MakeRustlsConnect;

const MALFORMED: &str = "the database's URL must look like postgres://USER:PASSWORD@HOST:PORT/NAME?sslmode=require, \
    with only known options, and with %40 for an @ and %3F for a ? inside any part";

pub struct Address {
    pub config: Config,
    pub tls: MakeRustlsConnect,
    /// The URL without its user, password and options.
    pub shown: String,
}

impl Address {
    pub fn parse(url: &str) -> Result<Self, String> {
        let url = url.trim();
        let (place, query) = url.split_once('?').unwrap_or((url, ""));
        let has_scheme = ["postgres://", "postgresql://"].iter().any(|scheme| place.starts_with(scheme));
        if !has_scheme || place.matches('@').count() > 1 || query.contains('@') {
            return Err(MALFORMED.into());
        }
        let (mut mode, mut roots_file, mut others) = (None, None, Vec::new());
        for option in query.split('&').filter(|option| !option.is_empty()) {
            match option.split_once('=') {
                Some(("sslmode", name)) => mode = Some(ssl_mode(name)?),
                Some(("sslrootcert", "system")) => {}
                Some(("sslrootcert", path)) => roots_file = Some(percent_decode_str(path).decode_utf8_lossy()),
                _ => others.push(option),
            }
        }
        let mut config: Config = format!("{place}?{}", others.join("&")).parse().map_err(|_| MALFORMED)?;
        let host = config.get_hosts().first().ok_or("the database's URL names no host")?;
        let host = match host {
            Host::Tcp(name) => name.clone(),
            #[cfg(unix)]
            Host::Unix(folder) => folder.display().to_string(),
        };
        let port = config.get_ports().first().unwrap_or(&5432);
        let shown = format!("postgres://{host}:{port}/{}", config.get_dbname().unwrap_or_default());

        let is_plain = roots_file.is_none() && is_on_this_machine(&config);
        let mode = mode.unwrap_or(if is_plain { SslMode::Disable } else { SslMode::Require });
        let roots = match roots_file {
            // Loading the system's certificates is slow, and fails where there are none.
            _ if mode == SslMode::Disable => Some(Vec::new()),
            Some(path) => Some(read_roots(&path).map_err(|cause| format!("cannot read sslrootcert: {cause}"))?),
            None => None,
        };
        let tls = crate::tls::client_config(roots).map_err(|error| format!("cannot set up TLS: {error}"))?;
        config.ssl_mode(mode);
        if config.get_hosts().len() > 1 {
            config.target_session_attrs(TargetSessionAttrs::ReadWrite);
        }
        if config.get_connect_timeout().is_none() && config.get_hosts().len() > 1 {
            // A host that is silent must leave time for the next.
            config.connect_timeout(super::session::TIMEOUT / (config.get_hosts().len() as u32 + 1));
        }
        if config.get_application_name().is_none() {
            config.application_name("safety-stack");
        }
        Ok(Self { config, tls: MakeRustlsConnect::new(tls), shown })
    }
}

/// Whenever TLS is used, the server's certificate and name are checked.
fn ssl_mode(name: &str) -> Result<SslMode, String> {
    match name {
        "disable" => Ok(SslMode::Disable),
        "prefer" => Ok(SslMode::Prefer),
        "require" | "verify-ca" | "verify-full" => Ok(SslMode::Require),
        _ => Err("sslmode must be disable, prefer, require, verify-ca or verify-full".into()),
    }
}

fn is_on_this_machine(config: &Config) -> bool {
    let is_local = |host: &Host| match host {
        Host::Tcp(name) => name == "localhost" || name.parse().is_ok_and(|address: IpAddr| address.is_loopback()),
        #[cfg(unix)]
        Host::Unix(_) => true,
    };
    config.get_hosts().iter().all(is_local) && config.get_hostaddrs().iter().all(IpAddr::is_loopback)
}

fn read_roots(path: &str) -> Result<Vec<Vec<u8>>, String> {
    let pem = std::fs::read(path).map_err(|error| error.to_string())?;
    let pem = pem.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&pem);
    let roots: Result<Vec<_>, _> = CertificateDer::pem_slice_iter(pem).map(|root| Ok(root?.to_vec())).collect();
    let roots = roots.map_err(|error: rustls::pki_types::pem::Error| error.to_string())?;
    if roots.is_empty() { Err("it holds no PEM certificate".into()) } else { Ok(roots) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_this_machine_is_reached_without_tls_by_default() {
        let is_local = |hosts: &str| is_on_this_machine(&format!("postgres://{hosts}").parse().unwrap());
        assert!(["localhost", "127.0.0.1:5", "[::1]", "%2Frun%2Fpostgresql"].into_iter().all(is_local));
        let others = ["db.example", "192.0.2.1", "localhost,db.example", "localhost/name?hostaddr=192.0.2.1"];
        assert!(!others.into_iter().any(is_local));
    }
}
