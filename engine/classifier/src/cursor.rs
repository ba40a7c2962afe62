//! Scores the sentences of a text, whole or as it arrives.

use crate::features::Reader;
use crate::model::{Channel, Cuts, Model};
use crate::source_code::is_source_code;
use crate::words::{LOOKAHEAD, for_each_word};
use std::ops::Range;

/// How much a sentence proves.
#[derive(Copy, Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strength {
    /// Enough to ask a model.
    Weak,
    /// Enough to block.
    Strong,
}

/// A sentence that reached the weak cut.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sentence {
    /// Bytes of the normalised text.
    pub span: Range<usize>,
    /// Its own weights, and what it carries over.
    pub score: i32,
    /// Which cut it reached.
    pub strength: Strength,
}

/// How far the classifier has come in one text.
#[derive(Clone, Debug, Default)]
pub struct Cursor {
    /// Words that start before this have been read.
    at: usize,
    reader: Reader,
    sentence_start: usize,
    score: i32,
}

impl Cursor {
    /// Reports the sentences that normalised `text` newly completes, and returns where the open one starts.
    #[inline(never)]
    pub fn advance(
        &mut self,
        model: &Model<'_>,
        channel: Channel,
        text: &[u8],
        finished: bool,
        report: &mut dyn FnMut(Sentence),
    ) -> usize {
        let (concepts, head) = (model.concepts, model.head(channel));
        let fresh = self.at..if finished { text.len() } else { self.at.max(text.len().saturating_sub(LOOKAHEAD)) };
        self.at = fresh.end;
        // As locals, these stay in registers.
        let (mut reader, mut start, mut score) = (self.reader.clone(), self.sentence_start, self.score);
        for_each_word(text, fresh, |word| {
            let step = reader.read(word, concepts.of(word.stem));
            if step.starts_sentence {
                if score >= head.cuts.weak {
                    sentence(text, start..word.at, score, head.cuts, channel).into_iter().for_each(&mut *report);
                }
                (start, score) = (word.at, score.max(0).saturating_mul(step.carried_quarters) / 4);
            }
            let sum = head.weigh(step.slots).wrapping_add(step.concept_slots.map_or(0, |slots| head.weigh(slots)));
            score = score.wrapping_add(if step.is_repeat { 0 } else { sum });
        });
        if finished {
            if score >= head.cuts.weak {
                sentence(text, start..text.len(), score, head.cuts, channel).into_iter().for_each(report);
            }
            (start, score) = (text.len(), 0);
        }
        (self.reader, self.sentence_start, self.score) = (reader, start, score);
        start
    }
}

/// `None` if the sentence is source code, and misses the higher cut for that.
#[cold]
fn sentence(text: &[u8], span: Range<usize>, score: i32, cuts: Cuts, channel: Channel) -> Option<Sentence> {
    let len = text.get(span.clone()).unwrap_or_default().trim_ascii_end().len();
    let is_code = channel == Channel::Tool && is_source_code(text, &span);
    let discounted = if is_code { score / 2 } else { score };
    let strength = if discounted >= cuts.strong { Strength::Strong } else { Strength::Weak };
    (score >= cuts.strong || discounted >= cuts.weak).then_some(Sentence {
        span: span.start..span.start + len,
        score,
        strength,
    })
}
