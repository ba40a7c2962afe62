//! The words before a value, which tell what a weak form means.

use super::{after, contains, run_before};

const CUE_BYTES: usize = 40;

/// The end of `before`, back to the last digit: a word names only the number that follows it.
fn lead_in(before: &[u8]) -> &[u8] {
    after(before, before.len() - run_before(before, before.len(), CUE_BYTES, |byte| !byte.is_ascii_digit()))
}

/// The words of the lead-in, nearest first.
pub(super) fn words(before: &[u8]) -> impl Iterator<Item = &[u8]> + Clone {
    lead_in(before).rsplit(|byte| byte.is_ascii() && !byte.is_ascii_alphabetic()).filter(|word| !word.is_empty())
}

/// A lead-in, ready to be searched for many cues.
pub(super) struct Context<'a> {
    text: &'a [u8],
    /// A bit for the low six bits of each byte: most cues fail on their first letter.
    present: u64,
}

impl<'a> Context<'a> {
    pub(super) fn new(before: &'a [u8]) -> Self {
        let text = lead_in(before);
        Self { text, present: text.iter().fold(0, |present, byte| present | 1 << (byte % 64)) }
    }

    /// A short cue must be a whole word, or its plural.
    pub(super) fn has(&self, cues: &[&str]) -> bool {
        let is_word = |cue: &str| {
            let mut words = self.text.split(|byte| !byte.is_ascii_alphabetic());
            words.any(|word| matches!(word.strip_prefix(cue.as_bytes()), Some(b"" | b"s")))
        };
        cues.iter().any(|cue| {
            cue.bytes().all(|byte| self.present >> (byte % 64) & 1 == 1)
                && if cue.len() > 5 || !cue.is_ascii() { contains(self.text, cue) } else { is_word(cue) }
        })
    }
}
