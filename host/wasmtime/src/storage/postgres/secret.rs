//! The one secret that replicas are given. Every key comes from it, and the database holds only its fingerprint.

use chacha20poly1305::XChaCha20Poly1305;
use chacha20poly1305::aead::{Aead, Payload};
use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

const LEAST_BYTES: usize = 32;
const NONCE_BYTES: usize = 24;

#[derive(Clone)]
pub struct Secret(Hmac<Sha256>);

impl Secret {
    pub fn new(text: &str) -> Result<Self, String> {
        let text = text.trim_start_matches('\u{feff}').trim();
        if text.len() < LEAST_BYTES {
            return Err(format!(
                "a database needs a secret of at least {LEAST_BYTES} characters, the same for every replica. Make one \
                 with `openssl rand -hex 32`, and give it as SAFETY_STACK_SECRET or with --secret-file"
            ));
        }
        Hmac::new_from_slice(text.as_bytes()).map(Self).map_err(|error| error.to_string())
    }

    /// No purpose has a zero byte in it.
    pub fn derive(&self, purpose: &str, subject: &[u8]) -> [u8; 32] {
        self.0.clone().chain_update(purpose).chain_update([0]).chain_update(subject).finalize().into_bytes().into()
    }

    pub fn cipher(&self, purpose: &str) -> Cipher {
        Cipher(XChaCha20Poly1305::new(&self.derive("cipher", purpose.as_bytes()).into()))
    }
}

/// What it seals opens only for the same `place`, so that one row's value cannot pass for another's.
pub struct Cipher(XChaCha20Poly1305);

impl Cipher {
    pub fn seal(&self, place: &str, plain: &[u8]) -> Result<Vec<u8>, String> {
        let mut nonce = [0; NONCE_BYTES];
        getrandom::fill(&mut nonce).map_err(|error| error.to_string())?;
        let sealed = self.0.encrypt(&nonce.into(), Payload { msg: plain, aad: place.as_bytes() });
        Ok([nonce.as_slice(), &sealed.map_err(|_| "it is too large to seal")?].concat())
    }

    pub fn open(&self, place: &str, sealed: &[u8]) -> Option<Vec<u8>> {
        let (nonce, msg) = sealed.split_first_chunk::<NONCE_BYTES>()?;
        self.0.decrypt(&(*nonce).into(), Payload { msg, aad: place.as_bytes() }).ok()
    }
}
