//! Encrypts what is kept in the host's state, which may be on a disk.

use chacha20poly1305::aead::Aead;
use chacha20poly1305::{KeyInit, XChaCha20Poly1305, XNonce};

use crate::digest::ContentKey;

/// The cipher for one owner's values.
pub(crate) struct Seal<'a> {
    content_key: &'a ContentKey,
    key: [u8; 32],
}

impl<'a> Seal<'a> {
    pub(crate) fn new(content_key: &'a ContentKey, purpose: &str, owner: &[&[u8]]) -> Self {
        Self { content_key, key: content_key.derive(purpose, owner) }
    }

    pub(crate) fn close(&self, plain: &[u8]) -> Option<Vec<u8>> {
        // The engine has no randomness. Derived from the content, a nonce repeats only with that content.
        let nonce = XNonce::from(*self.content_key.derive("nonce", &[&self.key, plain]).first_chunk()?);
        Some([nonce.as_slice(), &self.cipher().encrypt(&nonce, plain).ok()?].concat())
    }

    pub(crate) fn open(&self, sealed: &[u8]) -> Option<Vec<u8>> {
        let (nonce, body) = sealed.split_first_chunk()?;
        self.cipher().decrypt(&XNonce::from(*nonce), body).ok()
    }

    fn cipher(&self) -> XChaCha20Poly1305 {
        XChaCha20Poly1305::new(&self.key.into())
    }
}
