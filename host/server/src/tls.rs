//! The service's certificate.

use std::fmt::Display;
use std::fs;
use std::path::Path;
use std::sync::Arc;

use rustls::ServerConfig;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use safety_stack_engine::SetupError;
use tokio_rustls::TlsAcceptor;

use crate::settings::TlsSettings;

pub(crate) fn acceptor(TlsSettings { certificate, key }: &TlsSettings) -> Result<TlsAcceptor, SetupError> {
    // The parser's own errors can quote the file, which may be the key.
    let chain = CertificateDer::pem_slice_iter(&read(certificate)?).collect::<Result<Vec<_>, _>>();
    let chain = chain.ok().filter(|chain| !chain.is_empty());
    let chain = chain.ok_or_else(|| unusable(certificate, "it holds no PEM certificate"))?;
    let private_key = PrivateKeyDer::from_pem_slice(&read(key)?)
        .map_err(|_| unusable(key, "it holds no unencrypted PEM private key"))?;

    #[expect(deprecated, reason = "ring is the provider that this workspace builds")]
    let provider = rustls::crypto::ring::default_provider();
    let mut config = ServerConfig::builder_with_provider(provider.into())
        .with_safe_default_protocol_versions()
        .and_then(|builder| builder.with_no_client_auth().with_single_cert(chain, private_key))
        .map_err(|error| match error {
            rustls::Error::InconsistentKeys(_) => {
                unusable(key, format!("it is not the key of {}", certificate.display()))
            }
            error => unusable(certificate, error),
        })?;
    config.alpn_protocols = vec![b"http/1.1".into()];
    Ok(Arc::new(config).into())
}

fn read(path: &Path) -> Result<Vec<u8>, SetupError> {
    let bytes = fs::read(path).map_err(|error| unusable(path, error))?;
    Ok(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes).into())
}

fn unusable(path: &Path, cause: impl Display) -> SetupError {
    SetupError(format!("cannot use {} for TLS: {cause}", path.display()))
}
