//! A session's earlier turns, kept in the host's state. They are sealed, since the state may be on a disk.

use super::turns::{MAX_TURNS, Turn};
use crate::capabilities::Calls;
use crate::digest::ContentKey;
use crate::seal::Seal;
use crate::{Capabilities, StateCall, pseudonyms};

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
        let cipher = Seal::new(self.key, "session key", &[session_id.as_bytes()]);
        let value = self.seal(&cipher, turn).ok_or("a turn could not be sealed")?;
        let key = format!("session{}", pseudonyms::session_suffix(self.key, session_id));
        let push = StateCall::Push { key, value, keep: MAX_TURNS as u32, lifetime_seconds: self.lifetime_seconds };
        let earlier = capabilities.state(push).await?;
        earlier.iter().map(|sealed| open(&cipher, sealed).ok_or_else(|| "a stored turn is damaged".into())).collect()
    }

    fn seal(&self, cipher: &Seal<'_>, turn: &Turn<'_>) -> Option<Vec<u8>> {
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
        cipher.close(&serde_json::to_vec(&Turn { text: excerpt, ..*turn }).ok()?)
    }
}

fn open(cipher: &Seal<'_>, sealed: &[u8]) -> Option<Turn<'static>> {
    serde_json::from_slice(&cipher.open(sealed)?).ok()
}
