//! A text's meaning is the sum of a row for each of its word pieces. `distil/distil.py` writes the tables.

use safety_stack_plugin::text::{Word, hash, words};
use serde::{Deserialize, Serialize};

const DIMENSIONS: usize = 128;
/// Bounds the work on a word that is not in the vocabulary.
const LONGEST_PIECE: usize = 12;
/// The length of an average row.
const ROW_LENGTH: f32 = 185.0;

static ROWS: &[u8] = include_bytes!("../model/rows.bin");
static INDEX: &[u8] = include_bytes!("../model/index.bin");
static BACKGROUND: &[u8] = include_bytes!("../model/background.bin");

/// A sum of rows. It is longer the more the words say.
#[derive(Clone)]
pub struct Meaning([f32; DIMENSIONS]);

/// A meaning of length 127, as signed bytes.
#[derive(Clone, Serialize, Deserialize)]
pub struct Direction([[u8; 32]; DIMENSIONS / 32]);

impl Meaning {
    pub const NONE: Self = Self([0.0; DIMENSIONS]);

    pub fn of_text(text: &str) -> Self {
        Self::of(text, &words(text))
    }

    pub fn of<'a>(text: &str, words: impl IntoIterator<Item = &'a Word>) -> Self {
        let mut sum = Self::NONE;
        for word in words {
            match row(word.hash) {
                Some(row) => sum.add_row(row, 1.0),
                None => sum.add_pieces(text.get(word.span.clone()).unwrap_or_default()),
            }
        }
        sum
    }

    fn add_pieces(&mut self, mut rest: &str) {
        // The key of a piece that continues a word is inverted.
        let mut inversion = 0;
        while let Some(first) = rest.chars().next() {
            let piece = |end| Some((end, row(hash(rest.get(..end)?) ^ inversion)?));
            let longest = first.is_ascii().then(|| (1..=rest.len().min(LONGEST_PIECE)).rev().find_map(piece)).flatten();
            if let Some((_, row)) = longest {
                self.add_row(row, 1.0);
            }
            rest = rest.get(longest.map_or(first.len_utf8(), |(end, _)| end)..).unwrap_or_default();
            inversion = u32::MAX;
        }
    }

    fn add_row(&mut self, row: &[u8], weight: f32) {
        self.0.iter_mut().zip(row).for_each(|(sum, byte)| *sum += weight * f32::from(byte.cast_signed()));
    }

    pub fn add(&mut self, other: &Self) {
        self.0.iter_mut().zip(&other.0).for_each(|(sum, value)| *sum += value);
    }

    /// Adds as much of `direction` as that many average words would.
    pub fn lean(&mut self, direction: &Direction, words: f32) {
        self.add_row(direction.0.as_flattened(), words * ROW_LENGTH / 127.0);
    }

    /// Makes up from `context` whatever it lacks to name a subject, which takes more if it `refers_back`.
    pub fn fill(&mut self, context: &Direction, refers_back: bool) {
        let enough = if refers_back { 1.6 } else { 1.15 };
        self.lean(context, (enough - self.weight()).max(0.0));
    }

    /// How many average words it is worth.
    pub fn weight(&self) -> f32 {
        self.0.iter().map(|value| value * value).sum::<f32>().sqrt() / ROW_LENGTH
    }

    pub fn direction(&self) -> Direction {
        let scale = 127.0 / (self.weight() * ROW_LENGTH).max(1.0);
        let mut bytes = [[0; 32]; DIMENSIONS / 32];
        for (byte, value) in bytes.as_flattened_mut().iter_mut().zip(&self.0) {
            *byte = ((value * scale + 128.5) as u8).wrapping_sub(128);
        }
        Direction(bytes)
    }
}

impl Direction {
    /// Queries on every sort of subject.
    pub fn background() -> Vec<Self> {
        BACKGROUND.as_chunks().0.as_chunks().0.iter().copied().map(Self).collect()
    }

    pub fn cosine(&self, other: &Self) -> f32 {
        let wide = |byte: &u8| i32::from(byte.cast_signed());
        let pairs = self.0.as_flattened().iter().zip(other.0.as_flattened());
        // It cannot overflow, and a check would stop it from being vectorised.
        pairs.fold(0_i32, |sum, (left, right)| sum.wrapping_add(wide(left) * wide(right))) as f32 / (127.0 * 127.0)
    }
}

/// A key's high half says where to start looking. A slot holds its low half, and the row plus one.
fn row(key: u32) -> Option<&'static [u8; DIMENSIONS]> {
    let mut slot = (key >> 16) as u16;
    loop {
        let &[key_low, key_high, row_low, row_high] = INDEX.as_chunks().0.get(usize::from(slot))?;
        let row = u16::from_le_bytes([row_low, row_high]).checked_sub(1)?;
        if u16::from_le_bytes([key_low, key_high]) == key as u16 {
            return ROWS.as_chunks().0.get(usize::from(row));
        }
        slot = slot.wrapping_add(1);
    }
}
