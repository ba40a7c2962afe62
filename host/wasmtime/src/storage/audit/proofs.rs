//! Makes proofs, and checks each before giving it out.

use safety_stack_transparency::{Checkpoint, ConsistencyProof, InclusionProof};

use super::rows::OwnedRow;
use super::{AuditError, Ledger, Tampering};

impl Ledger {
    /// Proves that the log holds the record with this id.
    pub fn prove_id(&self, id: &str) -> Result<InclusionProof, AuditError> {
        let index = self.store.index_of(id)?.ok_or_else(|| AuditError::NoSuchRecord(format!("with the id {id}")))?;
        self.prove_index(index)
    }

    /// Proves that the log holds the record at this index, counted from 0.
    pub fn prove_index(&self, index: u64) -> Result<InclusionProof, AuditError> {
        self.prove_in(self.checkpoint()?, index)
    }

    pub(super) fn prove_in(&self, checkpoint: Checkpoint, index: u64) -> Result<InclusionProof, AuditError> {
        let size = checkpoint.head().size;
        if index >= size {
            return Err(AuditError::NoSuchRecord(format!("{index}: it has {size}, counted from 0")));
        }
        let prove = || {
            let (keys, stored) = (self.keys()?, self.with_row(index, |row| OwnedRow::from(row))?);
            stored.row().checked_hash(&keys)?;
            if stored.row().erased_hash().is_some() {
                return Err(AuditError::NoSuchRecord(format!("{index} any more: it was erased")));
            }
            let proof = InclusionProof::new(stored.leaf.clone(), index, checkpoint.clone(), |node| self.node(node))?;
            proof.verify(&stored.leaf).map_err(|_| Tampering::Tree)?;
            Ok(proof)
        };
        // Retention may have taken its nodes and not yet its row.
        self.despite_upkeep(prove).or_else(|error| match error {
            AuditError::Tampered(_) if index < self.head()?.first => Err(AuditError::dropped(index)),
            error => Err(error),
        })
    }

    /// Proves that the log has only grown since `earlier`.
    pub fn prove_consistency(&self, earlier: &Checkpoint) -> Result<ConsistencyProof, AuditError> {
        self.prove_growth(earlier, self.checkpoint()?)
    }

    pub(super) fn prove_growth(
        &self,
        earlier: &Checkpoint,
        checkpoint: Checkpoint,
    ) -> Result<ConsistencyProof, AuditError> {
        self.check_prefix(earlier.head(), checkpoint.head().size)?;
        let proof = ConsistencyProof::new(earlier.head().size, checkpoint, |node| self.node(node))?;
        proof.verify(earlier).map_err(|_| Tampering::Tree)?;
        Ok(proof)
    }
}
