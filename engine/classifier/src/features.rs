//! Turns words into table slots, and groups them into sentences.

use crate::words::{Gap, Word};

const SLOT_BITS: u32 = 17;
/// The number of weights for one channel.
pub const SLOTS: usize = 1 << SLOT_BITS;
/// Stands for a feature that a word lacks. Its weight stays zero, or a long sentence would score by length alone.
pub const UNUSED_SLOT: usize = 0;
const LONGEST_SENTENCE: u32 = 32;
/// Plain words after which a concept is too far back to pair with.
const CONCEPT_REACH: u32 = 6;

/// What one word adds.
#[derive(Copy, Clone, Debug)]
pub struct Step {
    /// Whether the sentence before it is over.
    pub starts_sentence: bool,
    /// How many quarters of a positive score the next sentence starts from.
    pub carried_quarters: i32,
    /// A word counts once in a sentence, or repeating it would add up to an attack.
    pub is_repeat: bool,
    /// The word, alone and after each of the two before it.
    pub slots: [usize; 3],
    /// The same for its concept. Few words have one.
    pub concept_slots: Option<[usize; 3]>,
}

/// What is remembered from word to word.
#[derive(Clone, Debug)]
pub struct Reader {
    previous: [u32; 2],
    /// The latest concepts, a byte each.
    concepts: u32,
    since_concept: u32,
    sentence: u16,
    sentence_len: u32,
    /// By a byte of the stem, the last sentence that had it.
    seen_in: [u16; 256],
}

impl Default for Reader {
    fn default() -> Self {
        let sentence_len = LONGEST_SENTENCE;
        Self { previous: [0; 2], concepts: 0, since_concept: 0, sentence: 0, sentence_len, seen_in: [0; 256] }
    }
}

#[inline(always)]
fn slot(context: u32, stem: u32, kind: u32) -> usize {
    ((context.rotate_left(kind) ^ stem).wrapping_add(kind).wrapping_mul(0x9E37_79B1) >> (32 - SLOT_BITS)) as usize
}

impl Reader {
    /// Reads the next word. Concept 0 is none.
    #[inline(always)]
    pub fn read(&mut self, Word { stem, gap, .. }: Word, concept: u8) -> Step {
        // Short pieces, such as a list's numbers and a quoted word, belong with what follows.
        let enough = match gap {
            Gap::Stop | Gap::Wrap => 3,
            Gap::Opening => 6,
            Gap::Plain | Gap::Joint | Gap::At => LONGEST_SENTENCE,
        };
        let starts_sentence = self.sentence_len >= enough;
        self.sentence = self.sentence.wrapping_add(starts_sentence.into());
        self.sentence_len = if starts_sentence { 1 } else { self.sentence_len.wrapping_add(1) };
        let seen_in = self.seen_in.get_mut((stem >> 24) as usize).map(|seen| std::mem::replace(seen, self.sentence));

        let (is_plain, is_stop) = (gap == Gap::Plain, gap == Gap::Stop);
        let [last, second_last] = self.previous;
        let second_last = if is_plain {
            second_last
        } else if is_stop {
            0
        } else {
            last
        };
        let last = if is_plain {
            last
        } else if gap == Gap::Wrap {
            Gap::Stop as u32
        } else {
            gap as u32
        };
        self.previous = [stem, last];
        self.since_concept = if is_stop { CONCEPT_REACH } else { self.since_concept };
        let concept_slots = (concept != 0).then(|| self.read_concept(concept.into()));
        self.since_concept = self.since_concept.wrapping_add(u32::from(concept == 0));

        let skipping = if second_last == 0 { UNUSED_SLOT } else { slot(second_last, stem, 11) };
        let slots = [slot(0, stem, 1), slot(last, stem, 5), skipping];
        let carried_quarters = if gap == Gap::Wrap { 3 } else { 1 };
        Step { starts_sentence, carried_quarters, is_repeat: seen_in == Some(self.sentence), slots, concept_slots }
    }

    #[inline(always)]
    fn read_concept(&mut self, concept: u32) -> [usize; 3] {
        let earlier = if self.since_concept >= CONCEPT_REACH { 0 } else { self.concepts };
        (self.concepts, self.since_concept) = (earlier << 8 | concept, 0);
        let pair = |earlier: u32| slot(earlier & 0xFF, concept, 13);
        [slot(0, concept, 2), pair(earlier), if earlier & 0xFF00 == 0 { UNUSED_SLOT } else { pair(earlier >> 8) }]
    }
}
