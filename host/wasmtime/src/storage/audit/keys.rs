//! The log's key: it signs checkpoints for others, and seals what the log stores for itself.
//!
//! A seal is a MAC, which is cheap enough for every record. Unlike a signature it commits the log to
//! nothing, so one made for a transaction that never commits does no harm.

use hmac::{Hmac, KeyInit, Mac};
use safety_stack_transparency::{Hash, Signer, TreeHead};
use sha2::Sha256;

use super::labels::Labels;

const RECORD_TAG_BYTES: usize = 16;

/// Keeps a value made for one use from passing for another.
#[derive(Clone, Copy)]
pub enum Purpose {
    Record = 0,
    Head = 1,
    Anchor = 2,
    Signing = 3,
    Origin = 4,
}

#[derive(Clone)]
pub struct LogKey(Hmac<Sha256>);

impl LogKey {
    pub fn new(secret: &[u8; 32]) -> Self {
        let mut block = hmac::digest::Key::<Hmac<Sha256>>::default();
        block.iter_mut().zip(secret).for_each(|(byte, secret)| *byte = *secret);
        Self(Hmac::new(&block))
    }

    fn mac(&self, purpose: Purpose, parts: &[&[u8]]) -> Hmac<Sha256> {
        parts.iter().fold(self.0.clone().chain_update([purpose as u8]), Mac::chain_update)
    }

    fn tag(&self, purpose: Purpose, parts: &[&[u8]]) -> [u8; 32] {
        self.mac(purpose, parts).finalize().into_bytes().into()
    }

    pub fn signer(&self) -> Result<Signer, safety_stack_transparency::Invalid> {
        let origin = format!("safety-stack/{:.16}", hex::encode(self.tag(Purpose::Origin, &[])));
        Signer::new(&origin, &self.tag(Purpose::Signing, &[]))
    }

    fn record_mac(&self, index: u64, leaf_hash: &Hash, labels: Labels<'_>) -> Hmac<Sha256> {
        let Labels { id, caller, session, is_remote } = labels;
        let [index, id_length, caller_length] = [index, id.len() as u64, caller.len() as u64].map(u64::to_be_bytes);
        self.mac(
            Purpose::Record,
            &[&index, leaf_hash, &[is_remote.into()], &id_length, id, &caller_length, caller, session],
        )
    }

    /// The index, and a tag that ties the record and its labels to it.
    pub fn seal_record(&self, index: u64, leaf_hash: &Hash, labels: Labels<'_>) -> Vec<u8> {
        let tag = self.record_mac(index, leaf_hash, labels).finalize().into_bytes();
        [&index.to_be_bytes(), tag.split_at(RECORD_TAG_BYTES).0].concat()
    }

    /// The index at which this record was written, if the seal is its own.
    pub fn open_record(&self, seal: &[u8], leaf_hash: &Hash, labels: Labels<'_>) -> Option<u64> {
        let (index, tag) = seal.split_first_chunk().filter(|(_, tag)| tag.len() == RECORD_TAG_BYTES)?;
        let index = u64::from_be_bytes(*index);
        self.record_mac(index, leaf_hash, labels).verify_truncated_left(tag).ok().map(|()| index)
    }

    pub fn seal_head(&self, purpose: Purpose, head: TreeHead) -> Vec<u8> {
        let size = head.size.to_be_bytes();
        [&size[..], &head.root, &self.tag(purpose, &[&size, &head.root])].concat()
    }

    pub fn open_head(&self, purpose: Purpose, sealed: &[u8]) -> Option<TreeHead> {
        let (size, rest) = sealed.split_first_chunk()?;
        let (root, tag) = rest.split_first_chunk()?;
        self.mac(purpose, &[size, root]).verify_slice(tag).ok()?;
        Some(TreeHead { size: u64::from_be_bytes(*size), root: *root })
    }
}

/// The size that a sealed head gives, whether or not its seal holds.
pub fn claimed_size(sealed: &[u8]) -> Option<u64> {
    sealed.first_chunk().copied().map(u64::from_be_bytes)
}
