//! Signed notes with Ed25519 (c2sp.org/signed-note).

use std::fmt::{self, Display};
use std::str::FromStr;

use ed25519_dalek::{Signature, Signer as _, SigningKey, VerifyingKey};
use sha2::{Digest, Sha256};

use crate::Invalid;
use crate::text::{decode, encode, tidy};

const ED25519: u8 = 1;

/// Verifies one log's checkpoints. As text it is a verifier key: `NAME+ID+KEY`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PublicKey {
    name: String,
    key: VerifyingKey,
}

impl PublicKey {
    /// The key's name, which is also its log's origin.
    pub fn name(&self) -> &str {
        &self.name
    }

    fn typed_bytes(&self) -> Vec<u8> {
        [&[ED25519][..], self.key.as_bytes()].concat()
    }

    fn id(&self) -> Vec<u8> {
        let digest = Sha256::new().chain_update(&self.name).chain_update("\n").chain_update(self.typed_bytes());
        digest.finalize().into_iter().take(4).collect()
    }

    /// The note's text, if this key signed it. Other keys' signatures are ignored.
    pub fn open(&self, note: &str) -> Result<String, Invalid> {
        let note = tidy(note);
        let (text, lines) = note.rsplit_once("\n\n").ok_or(Invalid::Malformed("the checkpoint has no signature"))?;
        let (text, id) = (format!("{text}\n"), self.id());
        let mut outcome = Err(Invalid::OtherKey);
        for line in lines.lines() {
            let (name, bytes) = signature_line(line).ok_or(Invalid::Malformed("a signature line is malformed"))?;
            if let Some(signature) = bytes.strip_prefix(id.as_slice()).filter(|_| name == self.name) {
                let signature = Signature::from_slice(signature).map_err(|_| Invalid::Signature)?;
                self.key.verify_strict(text.as_bytes(), &signature).map_err(|_| Invalid::Signature)?;
                outcome = Ok(());
            }
        }
        outcome.map(|()| text)
    }
}

fn signature_line(line: &str) -> Option<(&str, Vec<u8>)> {
    let (name, signature) = line.strip_prefix("— ")?.split_once(' ')?;
    Some((name, decode(signature)?))
}

impl Display for PublicKey {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}+{}+{}", self.name, hex::encode(self.id()), encode(self.typed_bytes()))
    }
}

impl FromStr for PublicKey {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let parse = |text: &str| {
            let (name, rest) = text.split_once('+')?;
            let (id, key) = rest.split_once('+')?;
            let [ED25519, key @ ..] = decode::<[u8; 33]>(key)? else { return None };
            let key = Self { name: name.into(), key: VerifyingKey::from_bytes(&key).ok()? };
            (is_name(name) && hex::decode(id).ok()? == key.id()).then_some(key)
        };
        parse(tidy(text).trim_end()).ok_or(Invalid::Malformed("this is not an Ed25519 public key (NAME+ID+KEY)"))
    }
}

fn is_name(name: &str) -> bool {
    !name.is_empty() && !name.contains(|character: char| character.is_whitespace() || character == '+')
}

/// Signs one log's checkpoints.
pub struct Signer {
    secret: SigningKey,
    public: PublicKey,
}

impl Signer {
    /// A signer from 32 secret random bytes.
    pub fn new(name: &str, seed: &[u8; 32]) -> Result<Self, Invalid> {
        if !is_name(name) {
            return Err(Invalid::Malformed("a key's name cannot be empty, or hold a space or a plus sign"));
        }
        let secret = SigningKey::from_bytes(seed);
        Ok(Self { public: PublicKey { name: name.into(), key: secret.verifying_key() }, secret })
    }

    /// The key that verifies its notes.
    pub fn public_key(&self) -> &PublicKey {
        &self.public
    }

    /// The note for `text`, which ends in a line break.
    pub fn sign(&self, text: &str) -> String {
        format!("{text}\n{}", self.signature_line(&self.signature(text)))
    }

    pub(crate) fn signature(&self, text: &str) -> String {
        encode([self.public.id(), self.secret.sign(text.as_bytes()).to_bytes().into()].concat())
    }

    pub(crate) fn signature_line(&self, signature: &str) -> String {
        format!("— {} {signature}\n", self.public.name)
    }
}
