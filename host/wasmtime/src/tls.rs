//! TLS for the connections that the host makes itself.

use std::sync::Arc;

use rustls::{ClientConfig, RootCertStore};
use rustls_platform_verifier::BuilderVerifierExt;

/// Trusts these certificates, in DER, or else the system's.
pub(crate) fn client_config(roots: Option<Vec<Vec<u8>>>) -> Result<ClientConfig, rustls::Error> {
    #[expect(deprecated, reason = "ring is the provider that this workspace builds")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let builder = ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions()?;
    let builder = match roots {
        Some(roots) => {
            let mut store = RootCertStore::empty();
            roots.into_iter().try_for_each(|root| store.add(root.into()))?;
            builder.with_root_certificates(store)
        }
        None => builder.with_platform_verifier()?,
    };
    Ok(builder.with_no_client_auth())
}
