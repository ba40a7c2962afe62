//! Makes proofs, and checks each before giving it out.

use safety_stack_transparency::{Checkpoint, ConsistencyProof, InclusionProof, leaf_hash};

use super::labels::Heading;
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
        let record = self.with_row(index, |row| {
            let is_sealed = self.key.open_record(row.seal, &leaf_hash(row.leaf), row.labels) == Some(index);
            let edited = || Tampering::Edited { index, id: Heading::of(row.leaf).id.into() };
            is_sealed.then(|| row.leaf.to_vec()).ok_or_else(edited)
        })??;
        let proof = InclusionProof::new(record.clone(), index, checkpoint, |node| self.node(node))?;
        proof.verify(&record).map_err(|_| Tampering::Tree)?;
        Ok(proof)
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
