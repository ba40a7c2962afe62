//! Letters that stand apart: `l i k e  t h i s`, `o.r t.h.i.s`, or one on each line.

use super::lexicon::{LONGEST_WORD, Lexicon};
use super::revealed::{Revealed, runs};
use crate::vocabulary::Technique;
use std::{collections::BTreeMap, ops::Range};

const WIDEST_SEPARATOR: usize = 3;
const WIDEST_GAP: usize = 48;
/// Letters that are joined at a time, which bounds memory.
const LONGEST_STRETCH: usize = 1 << 16;

/// Whether four single letters, with the same separator between them, end at `end`.
pub(super) fn sign(text: &str, end: usize) -> Option<Technique> {
    let mut rest = text.get(..end)?.strip_suffix(char::is_alphabetic)?;
    let len = rest.chars().rev().take(WIDEST_SEPARATOR).take_while(|c| c.is_ascii() && !c.is_alphanumeric()).count();
    let separator = rest.get(rest.len() - len..).filter(|separator| !separator.is_empty())?;
    for _ in 0..3 {
        rest = rest.strip_suffix(separator)?.strip_suffix(char::is_alphanumeric)?;
    }
    (!rest.ends_with(char::is_alphanumeric)).then_some(Technique::Spacing)
}

pub(super) fn undo(out: &mut Revealed, lexicon: &Lexicon) {
    let (mut letters, mut gaps, mut end) = (Vec::new(), Vec::new(), 0);
    for (start, word) in runs(out.source, char::is_alphanumeric) {
        let single = word.parse::<char>().ok();
        if single.is_none() || start - end > WIDEST_GAP || letters.len() == LONGEST_STRETCH {
            join(out, &letters, &gaps, lexicon);
            letters.clear();
            gaps.clear();
        }
        if let Some(letter) = single {
            gaps.extend((!letters.is_empty()).then_some(end..start));
            letters.push(letter);
        }
        end = start + word.len();
    }
    join(out, &letters, &gaps, lexicon);
}

/// Closes the `gaps` between `letters`, except where a word ends.
fn join(out: &mut Revealed, letters: &[char], gaps: &[Range<usize>], lexicon: &Lexicon) {
    let source = out.source;
    let text = |gap: &Range<usize>| source.get(gap.clone()).unwrap_or_default();
    let mut counts = BTreeMap::new();
    gaps.iter().for_each(|gap| *counts.entry(text(gap)).or_insert(0) += 1);
    let Some((&separator, _)) = counts.iter().max_by_key(|&(_, count)| count) else { return };
    let mut joints: Vec<String> = gaps.iter().map(|gap| without(separator, text(gap))).collect();

    let spaces = joints.iter().filter(|joint| joint.contains(char::is_whitespace)).count();
    if spaces * LONGEST_WORD / 2 < letters.len() {
        let mut first = 0;
        for group in joints.split_inclusive_mut(|joint| !joint.is_empty()) {
            let len = group.len() + usize::from(group.last().is_some_and(String::is_empty));
            let starts = lexicon.word_starts(letters.get(first..first + len).unwrap_or_default());
            first += group.len();
            for (joint, starts_word) in group.iter_mut().zip(starts.into_iter().skip(1).chain([false])) {
                if starts_word || joint.ends_with([',', '.', ':', ';', '!', '?']) {
                    joint.push(' ');
                }
            }
        }
    }
    gaps.iter().zip(joints).for_each(|(gap, joint)| out.replace(gap.clone(), &joint));
}

/// `gap` without the `separator` that follows each of the original's characters.
fn without(separator: &str, gap: &str) -> String {
    let Some(mut rest) = gap.strip_prefix(separator) else { return gap.into() };
    let mut kept = String::new();
    while let Some(c) = rest.chars().next() {
        kept.push(c);
        rest = rest.get(c.len_utf8()..).unwrap_or_default();
        rest = rest.strip_prefix(separator).unwrap_or(rest);
    }
    if kept == separator { " ".into() } else { kept }
}
