//! Checkpoints (c2sp.org/tlog-checkpoint).

use std::fmt::{self, Display};

use crate::text::{decode, encode, number, tidy};
use crate::{Invalid, PublicKey, Signer, TreeHead};

/// A tree head with a good signature. As text it is the signed note.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Checkpoint {
    head: TreeHead,
    note: String,
}

impl Checkpoint {
    /// Signs a head. It must be durable already, or a crash could lead to signing another of its size.
    pub fn sign(head: TreeHead, signer: &Signer) -> Self {
        let origin = signer.public_key().name();
        Self { head, note: signer.sign(&format!("{origin}\n{}\n{}\n", head.size, encode(head.root))) }
    }

    /// Reads a note, if `key` signed it for its own log.
    pub fn open(note: &str, key: &PublicKey) -> Result<Self, Invalid> {
        let text = key.open(note)?;
        let mut lines = text.lines();
        if lines.next() != Some(key.name()) {
            return Err(Invalid::Malformed("the checkpoint's origin is not the key's name"));
        }
        let size = lines.next().and_then(number).ok_or(Invalid::Malformed("the checkpoint's size is malformed"))?;
        let root = lines.next().and_then(decode).ok_or(Invalid::Malformed("the checkpoint's root is malformed"))?;
        Ok(Self { head: TreeHead { size, root }, note: tidy(note) })
    }

    /// What was signed.
    pub fn head(&self) -> TreeHead {
        self.head
    }
}

impl Display for Checkpoint {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.note)
    }
}
