//! Proofs as files: a header, a hash a line, an empty line and a checkpoint.

use std::fmt::{self, Display};

use crate::text::{decode, encode, number, tidy};
use crate::{Checkpoint, Hash, Invalid, Node, PublicKey, leaf_hash, path};

const INCLUSION_HEADER: &str = "c2sp.org/tlog-proof@v1";

/// Shows that a log holds a record (c2sp.org/tlog-proof).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InclusionProof {
    /// The record's bytes, carried in the `extra` line. Trust them only after [`verify`](Self::verify).
    pub record: Option<Vec<u8>>,
    /// The record's place, from 0.
    pub index: u64,
    /// The hashes from the leaf's sibling up.
    pub path: Vec<Hash>,
    /// The log that holds it.
    pub checkpoint: Checkpoint,
}

impl InclusionProof {
    /// Builds a proof from a stored tree.
    pub fn new<E>(
        record: Vec<u8>,
        index: u64,
        checkpoint: Checkpoint,
        stored: impl FnMut(Node) -> Result<Hash, E>,
    ) -> Result<Self, E> {
        let path = path::inclusion(index, checkpoint.head().size, stored)?;
        Ok(Self { record: Some(record), index, path, checkpoint })
    }

    /// Checks that the checkpoint's log holds these exact bytes at the proof's index.
    pub fn verify(&self, record: &[u8]) -> Result<(), Invalid> {
        let shown = path::shows_inclusion(&self.path, self.index, leaf_hash(record), self.checkpoint.head());
        shown.then_some(()).ok_or(Invalid::NotIncluded(self.index))
    }
}

/// Shows that a log has only grown. As text it is the body of c2sp.org/tlog-witness's `add-checkpoint`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ConsistencyProof {
    /// The earlier checkpoint's size.
    pub old_size: u64,
    /// The hashes, in the order of RFC 6962.
    pub path: Vec<Hash>,
    /// The later checkpoint.
    pub checkpoint: Checkpoint,
}

impl ConsistencyProof {
    /// Builds a proof from a stored tree.
    pub fn new<E>(
        old_size: u64,
        checkpoint: Checkpoint,
        stored: impl FnMut(Node) -> Result<Hash, E>,
    ) -> Result<Self, E> {
        Ok(Self { old_size, path: path::consistency(old_size, checkpoint.head().size, stored)?, checkpoint })
    }

    /// Checks that the later log begins with the earlier one.
    pub fn verify(&self, earlier: &Checkpoint) -> Result<(), Invalid> {
        if earlier.head().size != self.old_size {
            return Err(Invalid::OtherStart { proof: self.old_size, checkpoint: earlier.head().size });
        }
        let shown = path::shows_consistency(&self.path, earlier.head(), self.checkpoint.head());
        shown.then_some(()).ok_or(Invalid::Inconsistent(self.old_size))
    }
}

/// A proof of either kind.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Proof {
    /// The log holds a record.
    Inclusion(InclusionProof),
    /// The log has only grown.
    Consistency(ConsistencyProof),
}

impl Proof {
    /// Reads a proof and checks its checkpoint's signature. The proof itself is still to be verified.
    pub fn open(text: &str, key: &PublicKey) -> Result<Self, Invalid> {
        let not_a_proof = || Invalid::Malformed("this is not an inclusion proof or a consistency proof");
        let text = tidy(text);
        let (body, note) = text.split_once("\n\n").ok_or_else(not_a_proof)?;
        let mut lines = body.lines().peekable();
        let is_inclusion = lines.next_if_eq(&INCLUSION_HEADER).is_some();
        let extra = lines.next_if(|line| is_inclusion && line.starts_with("extra "));
        let record =
            extra.map(|line| line.strip_prefix("extra ").and_then(decode).ok_or_else(not_a_proof)).transpose()?;
        let label = if is_inclusion { "index " } else { "old " };
        let place = lines.next().and_then(|line| number(line.strip_prefix(label)?)).ok_or_else(not_a_proof)?;
        let path = lines.map(decode).collect::<Option<_>>().ok_or(Invalid::Malformed("a hash is malformed"))?;
        let checkpoint = Checkpoint::open(note, key)?;
        Ok(match is_inclusion {
            true => Self::Inclusion(InclusionProof { record, index: place, path, checkpoint }),
            false => Self::Consistency(ConsistencyProof { old_size: place, path, checkpoint }),
        })
    }
}

impl Display for InclusionProof {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(formatter, "{INCLUSION_HEADER}")?;
        if let Some(record) = &self.record {
            writeln!(formatter, "extra {}", encode(record))?;
        }
        write!(formatter, "index {}\n{}\n{}", self.index, hash_lines(&self.path), self.checkpoint)
    }
}

impl Display for ConsistencyProof {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "old {}\n{}\n{}", self.old_size, hash_lines(&self.path), self.checkpoint)
    }
}

fn hash_lines(path: &[Hash]) -> String {
    path.iter().map(|hash| encode(hash) + "\n").collect()
}
