//! A session's earlier turns, kept in the host's state. They are sealed, since the state may be on a disk.

use chacha20poly1305::aead::Aead;
use chacha20poly1305::{KeyInit, XChaCha20Poly1305, XNonce};

use super::turns::{MAX_TURNS, Turn};
use crate::capabilities::Calls;
use crate::digest::ContentKey;
use crate::{Capabilities, StateCall};

/// Of a longer turn, the start and the end are kept.
const MAX_TURN_BYTES: usize = 1024;

pub(crate) struct Sessions<'a> {
    pub key: &'a ContentKey,
    pub lifetime_seconds: u32,
}

impl Sessions<'_> {
    /// Adds `turn` to the session, and returns the turns from before it.
    pub(crate) async fn join(
        &self,
        capabilities: &impl Capabilities,
        session_id: &str,
        turn: &Turn<'_>,
    ) -> Result<Vec<Turn<'static>>, String> {
        let cipher = XChaCha20Poly1305::new(&self.key.derive("session key", &[session_id.as_bytes()]).into());
        let value = self.seal(&cipher, turn).ok_or("a turn could not be sealed")?;
        let key = format!("session:{}", self.key.digest("session state", &[session_id.as_bytes()]));
        let push = StateCall::Push { key, value, keep: MAX_TURNS as u32, lifetime_seconds: self.lifetime_seconds };
        let earlier = capabilities.state(push).await?;
        earlier.iter().map(|sealed| open(&cipher, sealed).ok_or_else(|| "a stored turn is damaged".into())).collect()
    }

    fn seal(&self, cipher: &XChaCha20Poly1305, turn: &Turn<'_>) -> Option<Vec<u8>> {
        let text = &turn.text;
        let excerpt = match text.len().checked_sub(MAX_TURN_BYTES) {
            Some(excess @ 1..) => {
                let (start, end) = (
                    text.floor_char_boundary(MAX_TURN_BYTES / 2),
                    text.ceil_char_boundary(MAX_TURN_BYTES / 2 + excess),
                );
                format!("{}\n{}", text.get(..start)?, text.get(end..)?).into()
            }
            _ => text.clone(),
        };
        let plain = serde_json::to_vec(&Turn { text: excerpt, ..*turn }).ok()?;
        // The engine has no randomness. Derived from the content, a nonce repeats only with that content.
        let nonce = XNonce::from(*self.key.derive("session nonce", &[&plain]).first_chunk()?);
        Some([nonce.as_slice(), &cipher.encrypt(&nonce, plain.as_slice()).ok()?].concat())
    }
}

fn open(cipher: &XChaCha20Poly1305, sealed: &[u8]) -> Option<Turn<'static>> {
    let (nonce, body) = sealed.split_first_chunk()?;
    serde_json::from_slice(&cipher.decrypt(&XNonce::from(*nonce), body).ok()?).ok()
}
