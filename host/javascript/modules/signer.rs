//! Signs the export of a log that JavaScript keeps.

#![cfg(target_arch = "wasm32")]

use safety_stack_transparency::{Checkpoint, Frontier, Signer, leaf_hash};
use wasm_bindgen::prelude::wasm_bindgen;

/// The Merkle tree of a log's records.
#[wasm_bindgen]
pub struct Tree {
    signer: Signer,
    frontier: Frontier,
}

#[wasm_bindgen]
impl Tree {
    /// An empty tree. The log's name and its key both follow from the 32 bytes of `secret`.
    #[wasm_bindgen(constructor)]
    pub fn new(secret: &[u8]) -> Result<Tree, String> {
        let seed = secret.try_into().map_err(|_| "the secret must have 32 bytes")?;
        let origin = format!("safety-stack/{:.16}", hex::encode(leaf_hash(secret)));
        Ok(Self {
            signer: Signer::new(&origin, seed).map_err(|error| error.to_string())?,
            frontier: Frontier::default(),
        })
    }

    /// Adds the next record.
    pub fn push(&mut self, record: &str) {
        self.frontier.push(leaf_hash(record.as_bytes()), |_| {});
    }

    /// The signed note for the records so far.
    pub fn checkpoint(&self) -> String {
        Checkpoint::sign(self.frontier.head(), &self.signer).to_string()
    }

    /// The key that verifies it.
    #[wasm_bindgen(js_name = publicKey)]
    pub fn public_key(&self) -> String {
        self.signer.public_key().to_string()
    }
}
