//! What takes the place of records that the log gave up on purpose.

use crate::text::{decode, encode, number};
use crate::{Frontier, Hash, Invalid, KeyHistory, PublicKey, Signer};

const DROPPED: &str = r#"{"type":"dropped","first":"#;
const ERASED: &str = r#"{"type":"erased","index":"#;
const HASH: &str = r#","hash":""#;
const SIGNATURE: &str = r#"","signature":""#;
const END: &str = r#""}"#;

/// The hashes of records that are gone. As text it is a line of JSON, signed so that only the log can leave any out.
#[derive(Clone, Debug)]
pub enum StandIn {
    /// For all the records up to this frontier.
    Dropped(Frontier),
    /// For one record.
    Erased {
        /// Its place, from 0.
        index: u64,
        /// Its leaf hash.
        hash: Hash,
    },
}

impl StandIn {
    /// The signed line.
    pub fn sign(&self, signer: &Signer) -> String {
        let signature = signer.signature(&self.signed_text(signer.public_key()));
        format!("{}{SIGNATURE}{signature}{END}", self.unsigned())
    }

    /// What a line claims, with its signature unchecked. `None` for any other record.
    pub fn claimed_by(line: &[u8]) -> Option<Self> {
        Self::parse(line).map(|(stand_in, _)| stand_in)
    }

    /// Reads a line, if one of `keys` signed it. `None` for any other record.
    pub fn open(line: &[u8], keys: &KeyHistory) -> Result<Option<Self>, Invalid> {
        let Some((stand_in, signature)) = Self::parse(line) else { return Ok(None) };
        let open =
            |key: &PublicKey| key.open(&format!("{}\n— {} {signature}\n", stand_in.signed_text(key), key.name()));
        keys.open(open, |_| stand_in.end()).map_err(|_| Invalid::StandIn)?;
        Ok(Some(stand_in))
    }

    /// The index of the record that follows.
    pub fn end(&self) -> u64 {
        match self {
            Self::Dropped(frontier) => frontier.size(),
            Self::Erased { index, .. } => index.saturating_add(1),
        }
    }

    fn unsigned(&self) -> String {
        match self {
            Self::Dropped(frontier) => {
                format!("{DROPPED}{}{HASH}{}", frontier.size(), encode(frontier.peaks().concat()))
            }
            Self::Erased { index, hash } => format!("{ERASED}{index}{HASH}{}", encode(hash)),
        }
    }

    /// The first line has a space, as no origin does, so that this cannot pass for a checkpoint.
    fn signed_text(&self, key: &PublicKey) -> String {
        format!("stand-in for {}\n{}{END}\n", key.name(), self.unsigned())
    }

    fn parse(line: &[u8]) -> Option<(Self, &str)> {
        let dropped = line.strip_prefix(DROPPED.as_bytes());
        let rest = str::from_utf8(dropped.or(line.strip_prefix(ERASED.as_bytes()))?).ok()?;
        let (place, rest) = rest.split_once(HASH)?;
        let (hash, signature) = rest.strip_suffix(END)?.split_once(SIGNATURE)?;
        decode::<Vec<u8>>(signature)?;
        let stand_in = match dropped {
            Some(_) => Self::Dropped(Frontier::of_peaks(number(place)?, &decode::<Vec<u8>>(hash)?)?),
            None => Self::Erased { index: number(place)?, hash: decode(hash)? },
        };
        Some((stand_in, signature))
    }
}
