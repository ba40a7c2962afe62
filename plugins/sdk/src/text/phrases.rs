//! Finds many phrases in one pass over a sentence.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::words::{Word, hash};

const GAP_WORDS: usize = 3;

/// Build it in `prepare`. A phrase is words between spaces, where `a|b` is either word, `a|b?` is either or none,
/// and `_` is up to three of any. Its first word must be a definite one.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Phrases<Label> {
    /// A first word and the index of its phrase, sorted.
    firsts: Vec<([u8; 4], u16)>,
    /// Each label, with its steps after the first.
    phrases: Vec<(Label, Range<u32>)>,
    steps: Vec<Step>,
    options: Vec<[u8; 4]>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Step {
    OneOf(Range<u32>),
    Maybe(Range<u32>),
    Gap,
}

/// A phrase in a sentence.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Found<Label> {
    /// The phrase's label.
    pub label: Label,
    /// Indices of the sentence's words.
    pub words: Range<usize>,
    /// Bytes of the text.
    pub span: Range<usize>,
}

fn part<'a, T>(items: &'a [T], range: &Range<u32>) -> &'a [T] {
    items.get(range.start as usize..range.end as usize).unwrap_or_default()
}

impl<Label: Copy> Phrases<Label> {
    /// An error names the phrase at fault.
    pub fn new<'a>(phrases: impl IntoIterator<Item = (Label, &'a str)>) -> Result<Self, String> {
        let mut set = Self { firsts: Vec::new(), phrases: Vec::new(), steps: Vec::new(), options: Vec::new() };
        let hashes = |options: &'a str| options.split('|').map(|word| hash(word).to_le_bytes());
        for (label, phrase) in phrases {
            let mut parts = phrase.split_whitespace();
            let first = parts.next().filter(|first| *first != "_" && !first.ends_with('?'));
            let first = first.ok_or_else(|| format!("the phrase `{phrase}` must start with a definite word"))?;
            let index = u16::try_from(set.phrases.len()).map_err(|_| "there are too many phrases")?;
            set.firsts.extend(hashes(first).map(|word| (word, index)));
            let first_step = set.steps.len() as u32;
            for part in parts {
                let first_option = set.options.len() as u32;
                set.options.extend(hashes(part.trim_end_matches('?')));
                let options = first_option..set.options.len() as u32;
                set.steps.push(match part {
                    "_" => Step::Gap,
                    _ if part.ends_with('?') => Step::Maybe(options),
                    _ => Step::OneOf(options),
                });
            }
            set.phrases.push((label, first_step..set.steps.len() as u32));
        }
        set.firsts.sort_unstable_by_key(|&(word, index)| (u32::from_le_bytes(word), index));
        Ok(set)
    }

    /// Every phrase that starts at each word of `sentence`, in order.
    pub fn find(&self, sentence: &[Word]) -> Vec<Found<Label>> {
        let mut found = Vec::new();
        for (start, first) in sentence.iter().enumerate() {
            let from = self.firsts.partition_point(|(word, _)| u32::from_le_bytes(*word) < first.hash);
            for (_, index) in
                self.firsts.iter().skip(from).take_while(|(word, _)| u32::from_le_bytes(*word) == first.hash)
            {
                if let Some((label, steps)) = self.phrases.get(usize::from(*index))
                    && let Some(end) = self.follow(part(&self.steps, steps), sentence, start + 1)
                    && let Some(last) = sentence.get(end - 1)
                {
                    found.push(Found { label: *label, words: start..end, span: first.span.start..last.span.end });
                }
            }
        }
        found
    }

    /// Where `steps` end, if they can be followed from the word at `at`.
    fn follow(&self, steps: &[Step], sentence: &[Word], at: usize) -> Option<usize> {
        let Some((step, rest)) = steps.split_first() else { return Some(at) };
        let take = |options| {
            let word = sentence.get(at)?.hash.to_le_bytes();
            part(&self.options, options).contains(&word).then(|| self.follow(rest, sentence, at + 1))?
        };
        match step {
            Step::OneOf(options) => take(options),
            Step::Maybe(options) => take(options).or_else(|| self.follow(rest, sentence, at)),
            Step::Gap => (at..=sentence.len().min(at + GAP_WORDS)).find_map(|next| self.follow(rest, sentence, next)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::words;

    #[test]
    fn choices_options_and_gaps() {
        let phrases = Phrases::new([(1, "i|we really? can't _ go"), (2, "go home")]).unwrap();
        let labels =
            |text| phrases.find(&words(text)).into_iter().map(|found| (found.label, found.span)).collect::<Vec<_>>();
        assert_eq!(labels("We really CANT ever go home"), [(1, 0..22), (2, 20..27)]);
        assert_eq!(labels("I can't for one more day go"), []);
        assert!(Phrases::new([(1, "really? go")]).is_err());
    }
}
