//! Digests, in hex.

use hmac::{Hmac, KeyInit, Mac};
use sha2::{Digest, Sha256};

use crate::SetupError;

pub(crate) fn sha256(parts: &[&[u8]]) -> String {
    hex::encode(parts.iter().fold(Sha256::new(), Sha256::chain_update).finalize())
}

/// Digests content so that nobody without the key can test a guess against it.
pub(crate) struct ContentKey(Hmac<Sha256>);

impl ContentKey {
    pub(crate) fn new(key: &[u8]) -> Result<Self, SetupError> {
        let mac = Hmac::new_from_slice(key).ok().filter(|_| key.len() >= 32);
        mac.map(Self).ok_or_else(|| SetupError("the content key must be at least 32 bytes".into()))
    }

    /// `purpose` keeps digests made for one use from matching those made for another.
    pub(crate) fn digest(&self, purpose: &str, parts: &[&[u8]]) -> String {
        hex::encode(self.derive(purpose, parts))
    }

    pub(crate) fn derive(&self, purpose: &str, parts: &[&[u8]]) -> [u8; 32] {
        let mut mac = self.0.clone();
        for part in std::iter::once(&purpose.as_bytes()).chain(parts) {
            mac.update(&(part.len() as u64).to_be_bytes());
            mac.update(part);
        }
        mac.finalize().into_bytes().into()
    }
}
