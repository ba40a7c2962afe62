//! An RFC 6962 Merkle tree, with C2SP checkpoints and proofs that verify with only a public key.
//!
//! Nothing here does I/O. Whoever stores the tree supplies its nodes through a closure.

mod checkpoint;
mod note;
mod path;
mod proof;
mod rotation;
mod stand_in;
mod text;
mod tree;

pub use checkpoint::Checkpoint;
pub use note::{PublicKey, Signer};
pub use path::leaves_for_consistency;
pub use proof::{ConsistencyProof, InclusionProof, Proof};
pub use rotation::{KeyHistory, Rotation};
pub use stand_in::StandIn;
pub use tree::{Frontier, Hash, Node, TreeHead, leaf_hash};

/// Why a key, a checkpoint or a proof is not accepted.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Invalid {
    /// The text is not in its format.
    #[error("{0}")]
    Malformed(&'static str),
    /// It may be another log's.
    #[error("the checkpoint is not signed by this key")]
    OtherKey,
    /// The signature or the text above it was changed.
    #[error("the checkpoint's signature does not match its text")]
    Signature,
    /// Whoever signed it had a secret that should have been destroyed.
    #[error("the checkpoint's key was retired when the log had {0} records, and cannot vouch for more")]
    Retired(u64),
    /// Someone without the log's key left records out.
    #[error("a line that stands for dropped or erased records is not signed by this key")]
    StandIn,
    /// The record, its index or the path was changed.
    #[error("the proof does not show this record at index {0}")]
    NotIncluded(u64),
    /// The proof was made for another checkpoint.
    #[error("the proof starts from {proof} records, but the earlier checkpoint has {checkpoint}")]
    OtherStart {
        /// The size that the proof starts from.
        proof: u64,
        /// The earlier checkpoint's size.
        checkpoint: u64,
    },
    /// The path was changed, or the log was rewritten.
    #[error("the proof does not show that the log kept its first {0} records")]
    Inconsistent(u64),
}
