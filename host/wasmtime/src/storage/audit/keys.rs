//! The log's key: it signs checkpoints for others, and seals what the log stores for itself.
//!
//! A seal is a MAC, which is cheap enough for every record. Unlike a signature it commits the log to
//! nothing, so one made for a transaction that never commits does no harm.

use hmac::{Hmac, KeyInit, Mac};
use safety_stack_transparency::{Hash, Invalid, KeyHistory, Rotation, Signer, TreeHead};
use sha2::Sha256;

use super::labels::Labels;

const RECORD_TAG_BYTES: usize = 16;

type Secret = [u8; 32];
const NO_SECRET: Secret = [0; 32];

/// Keeps a value made for one use from passing for another.
#[derive(Clone, Copy)]
pub enum Purpose {
    Record = 0,
    Head = 1,
    Anchor = 2,
    Signing = 3,
    Origin = 4,
}

/// What the log vouches for.
#[derive(Clone, Copy)]
pub struct Head {
    pub tree: TreeHead,
    /// Retention has dropped the records below this index.
    pub first: u64,
}

impl Head {
    /// What a sealed head says, whether or not its seal holds.
    pub fn claimed_by(sealed: &[u8]) -> Option<Self> {
        let (size, rest) = sealed.split_first_chunk()?;
        let (root, rest) = rest.split_first_chunk()?;
        let tree = TreeHead { size: u64::from_be_bytes(*size), root: *root };
        Some(Self { tree, first: u64::from_be_bytes(*rest.first_chunk()?) })
    }

    fn bytes(self) -> Vec<u8> {
        [&self.tree.size.to_be_bytes()[..], &self.tree.root, &self.first.to_be_bytes()].concat()
    }
}

/// The content of `audit.key`: the secret and, after any rotation, the secret before it and the rotations' notes.
///
/// The earlier secret only opens seals, and is zeroed once none of them is left.
pub struct Keys {
    stored: Vec<u8>,
    secret: Secret,
    sealer: Sealer,
    retiring: Option<Sealer>,
    pub signer: Signer,
    pub history: KeyHistory,
}

impl Keys {
    pub fn read(stored: Vec<u8>) -> Result<Self, Invalid> {
        let damaged = || Invalid::Malformed("it does not hold a 32-byte key");
        let (secret, rest) = stored.split_first_chunk().ok_or_else(damaged)?;
        let (retiring, rotations) = match rest.split_first_chunk() {
            Some((retiring, notes)) => (*retiring, Rotation::read_all(&String::from_utf8_lossy(notes))?),
            None if rest.is_empty() => (NO_SECRET, Vec::new()),
            None => return Err(damaged()),
        };
        let sealer = Sealer::new(secret);
        let origin = rotations.first().map_or_else(|| sealer.origin(), |first| first.next().name().into());
        let signer = sealer.signer(&origin)?;
        let history = KeyHistory::new(signer.public_key().clone(), rotations)?;
        let retiring = (retiring != NO_SECRET).then(|| Sealer::new(&retiring));
        Ok(Self { secret: *secret, sealer, retiring, signer, history, stored })
    }

    pub fn stored(&self) -> &[u8] {
        &self.stored
    }

    pub fn is_rotating(&self) -> bool {
        self.retiring.is_some()
    }

    /// What to store to hand over to `next`, when the log has `size` records.
    pub fn rotated(&self, next: &Secret, size: u64) -> Result<Vec<u8>, Invalid> {
        let rotation = Rotation::sign(&self.signer, &Sealer::new(next).signer(self.history.current().name())?, size);
        Ok([next.as_slice(), &self.secret, format!("{}{rotation}", self.history).as_bytes()].concat())
    }

    /// What to store once nothing has the earlier secret's seal.
    pub fn settled(&self) -> Vec<u8> {
        [self.secret.as_slice(), &NO_SECRET, self.history.to_string().as_bytes()].concat()
    }

    fn sealers(&self) -> impl Iterator<Item = &Sealer> {
        [&self.sealer].into_iter().chain(&self.retiring)
    }

    /// The index, and a tag that ties the record and its labels to it.
    pub fn seal_record(&self, index: u64, leaf_hash: &Hash, labels: Labels<'_>) -> Vec<u8> {
        let tag = self.sealer.record_mac(index, leaf_hash, labels).finalize().into_bytes();
        [&index.to_be_bytes(), tag.split_at(RECORD_TAG_BYTES).0].concat()
    }

    /// The index at which this record was written, if the seal is its own.
    pub fn open_record(&self, seal: &[u8], leaf_hash: &Hash, labels: Labels<'_>) -> Option<u64> {
        let (index, tag) = seal.split_first_chunk().filter(|(_, tag)| tag.len() == RECORD_TAG_BYTES)?;
        let index = u64::from_be_bytes(*index);
        let opens = |sealer: &Sealer| sealer.record_mac(index, leaf_hash, labels).verify_truncated_left(tag).is_ok();
        self.sealers().any(opens).then_some(index)
    }

    pub fn seal_head(&self, purpose: Purpose, head: Head) -> Vec<u8> {
        let bytes = head.bytes();
        [&bytes[..], &self.sealer.tag(purpose, &[&bytes])].concat()
    }

    pub fn open_head(&self, purpose: Purpose, sealed: &[u8]) -> Option<Head> {
        let (bytes, tag) = sealed.split_last_chunk::<32>()?;
        let is_sealed = self.sealers().any(|sealer| sealer.mac(purpose, &[bytes]).verify_slice(tag).is_ok());
        Head::claimed_by(bytes).filter(|_| is_sealed)
    }
}

struct Sealer(Hmac<Sha256>);

impl Sealer {
    fn new(secret: &Secret) -> Self {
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

    fn origin(&self) -> String {
        format!("safety-stack/{:.16}", hex::encode(self.tag(Purpose::Origin, &[])))
    }

    fn signer(&self, origin: &str) -> Result<Signer, Invalid> {
        Signer::new(origin, &self.tag(Purpose::Signing, &[]))
    }

    fn record_mac(&self, index: u64, leaf_hash: &Hash, labels: Labels<'_>) -> Hmac<Sha256> {
        let Labels { id, caller, session, is_remote } = labels;
        let [index, id_length, caller_length] = [index, id.len() as u64, caller.len() as u64].map(u64::to_be_bytes);
        self.mac(
            Purpose::Record,
            &[&index, leaf_hash, &[is_remote.into()], &id_length, id, &caller_length, caller, session],
        )
    }
}
