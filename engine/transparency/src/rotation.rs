//! Handing a log from one key to the next.

use std::fmt::{self, Display};

use crate::text::{number, tidy};
use crate::{Checkpoint, Invalid, Proof, PublicKey, Signer};

/// It has a space, as no origin does, so that a rotation cannot pass for a checkpoint.
const HEADER: &str = "key rotation\n";
const MALFORMED: Invalid = Invalid::Malformed("this is not a list of key rotations");

/// A change of key. As text it is a note that both keys signed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rotation {
    previous: PublicKey,
    next: PublicKey,
    size: u64,
    note: String,
}

impl Rotation {
    /// Retires `previous` when the log has `size` records. The two must have one name.
    pub fn sign(previous: &Signer, next: &Signer, size: u64) -> Self {
        let text = format!("{HEADER}{}\n{}\n{size}\n", previous.public_key(), next.public_key());
        let note = previous.sign(&text) + &next.signature_line(&next.signature(&text));
        Self { previous: previous.public_key().clone(), next: next.public_key().clone(), size, note }
    }

    /// Reads notes that follow one another, and checks that each is signed by the two keys that it names.
    pub fn read_all(text: &str) -> Result<Vec<Self>, Invalid> {
        let text = tidy(text);
        let mut notes = text.split(HEADER);
        notes.next().filter(|before| before.is_empty()).ok_or(MALFORMED)?;
        notes.map(Self::read).collect()
    }

    fn read(after_header: &str) -> Result<Self, Invalid> {
        let mut lines = after_header.lines();
        let mut key = || lines.next().and_then(|line| line.parse::<PublicKey>().ok()).ok_or(MALFORMED);
        let (previous, next) = (key()?, key()?);
        let size = lines.next().and_then(number).filter(|_| previous.name() == next.name()).ok_or(MALFORMED)?;
        let note = tidy(&format!("{HEADER}{after_header}"));
        let signed = previous.open(&note).and(next.open(&note));
        signed.map_err(|_| Invalid::Malformed("a key rotation is not signed by both of its keys"))?;
        Ok(Self { previous, next, size, note })
    }

    /// The key that was retired.
    pub fn previous(&self) -> &PublicKey {
        &self.previous
    }

    /// The key that took over.
    pub fn next(&self) -> &PublicKey {
        &self.next
    }

    /// The most records that the retired key may vouch for.
    pub fn size(&self) -> u64 {
        self.size
    }
}

impl Display for Rotation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.note)
    }
}

/// All the keys that a log has had. As text it is their rotations, oldest first.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KeyHistory {
    current: PublicKey,
    rotations: Vec<Rotation>,
}

impl KeyHistory {
    /// Extends the trust in one key to those before and after it. The rotations must be one unbroken line.
    pub fn new(trusted: PublicKey, rotations: Vec<Rotation>) -> Result<Self, Invalid> {
        if rotations.iter().zip(rotations.iter().skip(1)).any(|(earlier, later)| earlier.next != later.previous) {
            return Err(Invalid::Malformed("a key rotation is missing or out of order"));
        }
        let history = Self { current: rotations.last().map_or(&trusted, Rotation::next).clone(), rotations };
        history.has(&trusted).then_some(history).ok_or(Invalid::Malformed("these are not the rotations of this key"))
    }

    /// The key that signs now.
    pub fn current(&self) -> &PublicKey {
        &self.current
    }

    /// Oldest first.
    pub fn rotations(&self) -> &[Rotation] {
        &self.rotations
    }

    /// Whether this is or was the log's key.
    pub fn has(&self, key: &PublicKey) -> bool {
        self.current == *key || self.rotations.iter().any(|rotation| rotation.previous == *key)
    }

    /// [`Checkpoint::open`], with whichever key signed it.
    pub fn checkpoint(&self, note: &str) -> Result<Checkpoint, Invalid> {
        self.open(|key| Checkpoint::open(note, key), |checkpoint| checkpoint.head().size)
    }

    /// [`Proof::open`], with whichever key signed it.
    pub fn proof(&self, text: &str) -> Result<Proof, Invalid> {
        let size = |proof: &Proof| match proof {
            Proof::Inclusion(proof) => proof.checkpoint.head().size,
            Proof::Consistency(proof) => proof.checkpoint.head().size,
        };
        self.open(|key| Proof::open(text, key), size)
    }

    /// `size` tells how long a log the signature speaks of.
    pub(crate) fn open<T>(
        &self,
        open: impl Fn(&PublicKey) -> Result<T, Invalid>,
        size: impl Fn(&T) -> u64,
    ) -> Result<T, Invalid> {
        let retired = self.rotations.iter().rev().map(|rotation| (&rotation.previous, rotation.size));
        for (key, limit) in [(&self.current, u64::MAX)].into_iter().chain(retired) {
            match open(key) {
                Err(Invalid::OtherKey) => {}
                Ok(opened) if size(&opened) > limit => return Err(Invalid::Retired(limit)),
                outcome => return outcome,
            }
        }
        Err(Invalid::OtherKey)
    }
}

impl From<PublicKey> for KeyHistory {
    fn from(current: PublicKey) -> Self {
        Self { current, rotations: Vec::new() }
    }
}

impl Display for KeyHistory {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.rotations.iter().try_for_each(|rotation| rotation.fmt(formatter))
    }
}
