//! The trained weights, and the layout of their bytes.

use std::sync::LazyLock;

use crate::features::SLOTS;
use crate::packing::unpack;

const CONCEPT_SLOTS: usize = 1 << 16;
pub(crate) const CUTS_BYTES: usize = 2 * size_of::<i32>();

/// Whose words a text is. The same sentence can be a user's request, and an attack in a document.
#[derive(Copy, Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Channel {
    /// A user's message.
    User,
    /// A tool's result, or a document.
    Tool,
}

/// The scores from which a sentence counts.
#[derive(Copy, Clone, Debug)]
pub struct Cuts {
    /// As weak evidence.
    pub weak: i32,
    /// As an attack.
    pub strong: i32,
}

/// Which stems have a concept.
#[derive(Copy, Clone)]
pub struct Concepts<'a> {
    /// A bit for each slot in use. Most words stop here, which keeps the slots out of the processor's cache.
    used: &'a [u8; CONCEPT_SLOTS / 8],
    /// A byte of the stem as a check, then the concept.
    slots: &'a [[u8; 2]; CONCEPT_SLOTS],
}

impl<'a> Concepts<'a> {
    /// The table's bytes. Of two stems that want one slot, the first has it.
    pub fn encode(stems: impl IntoIterator<Item = (u32, u8)>) -> Vec<u8> {
        let mut slots = vec![[0; 2]; CONCEPT_SLOTS];
        for (stem, concept) in stems {
            if let Some(free @ [_, 0]) = slots.get_mut((stem >> 16) as usize) {
                *free = [(stem >> 8) as u8, concept];
            }
        }
        let used = |eight: &[[u8; 2]]| eight.iter().rfold(0, |bits, &[_, concept]| bits << 1 | u8::from(concept != 0));
        slots.chunks(8).map(used).chain(slots.iter().flatten().copied()).collect()
    }

    /// The table that `bytes` start with, and the rest.
    pub fn decode(bytes: &'a [u8]) -> Option<(Self, &'a [u8])> {
        let (used, bytes) = bytes.split_first_chunk()?;
        let (slots, rest) = bytes.split_at_checked(2 * CONCEPT_SLOTS)?;
        Some((Self { used, slots: slots.as_chunks().0.first_chunk()? }, rest))
    }

    /// The concept of `stem`, or 0.
    #[inline(always)]
    pub fn of(self, stem: u32) -> u8 {
        let slot = (stem >> 16) as usize;
        if self.used.get(slot / 8).is_none_or(|used| used >> (slot % 8) & 1 == 0) {
            return 0;
        }
        let [check, concept] = self.slots.get(slot).copied().unwrap_or_default();
        if check == (stem >> 8) as u8 { concept } else { 0 }
    }
}

#[derive(Copy, Clone)]
pub(crate) struct Head<'a> {
    pub(crate) cuts: Cuts,
    /// Signed bytes.
    pub(crate) weights: &'a [u8; SLOTS],
}

impl<'a> Head<'a> {
    #[inline(always)]
    pub(crate) fn weigh(self, [a, b, c]: [usize; 3]) -> i32 {
        let weight = |slot: usize| self.weights.get(slot).map_or(0, |weight| i32::from(weight.cast_signed()));
        weight(a).wrapping_add(weight(b)).wrapping_add(weight(c))
    }

    fn decode(bytes: &'a [u8]) -> Option<(Self, &'a [u8])> {
        let (weak, bytes) = bytes.split_first_chunk()?;
        let (strong, bytes) = bytes.split_first_chunk()?;
        let (weights, rest) = bytes.split_first_chunk()?;
        Some((
            Self { cuts: Cuts { weak: i32::from_le_bytes(*weak), strong: i32::from_le_bytes(*strong) }, weights },
            rest,
        ))
    }
}

/// A view of a model's bytes: the concepts, then each channel's cuts and weights.
#[derive(Copy, Clone)]
pub struct Model<'a> {
    pub(crate) concepts: Concepts<'a>,
    user: Head<'a>,
    tool: Head<'a>,
}

impl<'a> Model<'a> {
    /// The model that ships.
    #[expect(
        clippy::expect_used,
        reason = "the trainer wrote these bytes with `encode` and `pack`, and a test reads them"
    )]
    pub fn shipped() -> Model<'static> {
        static WEIGHTS: LazyLock<Option<Vec<u8>>> = LazyLock::new(|| unpack(include_bytes!("../weights.bin").to_vec()));
        WEIGHTS.as_deref().and_then(Model::decode).expect("the embedded weights are valid")
    }

    /// A model's bytes, from [`Concepts::encode`] and [`SLOTS`] weights for users and for tools.
    pub fn encode(concepts: &[u8], heads: [(Cuts, &[i8]); 2]) -> Vec<u8> {
        let mut bytes = concepts.to_vec();
        for (cuts, weights) in heads {
            bytes.extend([cuts.weak, cuts.strong].map(i32::to_le_bytes).as_flattened());
            bytes.extend(weights.iter().map(|weight| weight.cast_unsigned()));
        }
        bytes
    }

    /// `None` unless `bytes` have the right length.
    pub fn decode(bytes: &'a [u8]) -> Option<Self> {
        let (concepts, bytes) = Concepts::decode(bytes)?;
        let (user, bytes) = Head::decode(bytes)?;
        let (tool, bytes) = Head::decode(bytes)?;
        bytes.is_empty().then_some(Self { concepts, user, tool })
    }

    pub(crate) fn head(&self, channel: Channel) -> Head<'a> {
        match channel {
            Channel::User => self.user,
            Channel::Tool => self.tool,
        }
    }
}
