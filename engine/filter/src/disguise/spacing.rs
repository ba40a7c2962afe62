//! Letters that stand apart: `l i k e  t h i s`, `o.r t.h.i.s`, or one on each line.

use super::division::restore_spaces;
use super::lexicon::{LONGEST_WORD, Lexicon};
use super::revealed::{Revealed, runs};
use super::word_table::is_letter;
use crate::vocabulary::Technique;
use std::{collections::BTreeMap, ops::Range};

const WIDEST_SEPARATOR: usize = 3;
/// Two letters alone are more often names, as in `Map<K, V>`.
const FEWEST_JOINED: usize = 3;
const WIDEST_GAP: usize = 48;
/// Letters that are joined at a time, which bounds memory.
const LONGEST_STRETCH: usize = 1 << 16;

fn is_symbol(c: char) -> bool {
    is_letter(c) || c.is_numeric()
}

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
    for (start, word) in runs(out.source, is_symbol) {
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
    if letters.len() < FEWEST_JOINED {
        return;
    }
    let source = out.source;
    let text = |gap: &Range<usize>| source.get(gap.clone()).unwrap_or_default();
    let mut counts = BTreeMap::new();
    gaps.iter().for_each(|gap| *counts.entry(text(gap)).or_insert(0) += 1);
    let Some((&separator, _)) = counts.iter().max_by_key(|&(_, count)| count) else { return };
    let mut joints: Vec<String> = gaps.iter().map(|gap| without(separator, text(gap))).collect();
    let are_few = |joints: &[String]| {
        joints.iter().filter(|joint| joint.contains(char::is_whitespace)).count() * LONGEST_WORD / 2 < letters.len()
    };
    if are_few(&joints) {
        // As in `l_i_k_e__t_h_i_s`.
        joints.iter_mut().filter(|joint| *joint == separator).for_each(|joint| *joint = " ".into());
    }
    if are_few(&joints) {
        restore_spaces(letters, &mut joints, lexicon);
    }
    let (Some((first, gap)), Some((last, last_gap))) =
        (letters.first().zip(gaps.first()), letters.last().zip(gaps.last()))
    else {
        return;
    };
    // Punctuation before the first letter and after the last stands apart too.
    let is_mark = |c: char| !is_symbol(c);
    let start = gap.start - first.len_utf8();
    let head = source.get(..start).unwrap_or_default();
    let mut outer = head;
    while let Some(shorter) = outer.strip_suffix(separator).and_then(|rest| rest.strip_suffix(is_mark))
        && start - shorter.len() <= WIDEST_GAP
    {
        outer = shorter;
    }
    let end = last_gap.end + last.len_utf8();
    let mut tail = source.get(end..).unwrap_or_default();
    while let Some(shorter) = tail.strip_prefix(separator).and_then(|rest| rest.strip_prefix(is_mark))
        && source.len() - shorter.len() - end <= WIDEST_GAP
    {
        tail = shorter;
    }
    let (head, tail) = (outer.len()..start, end..source.len() - tail.len());
    if !head.is_empty() {
        let marks = without(separator, &format!("{separator}{}", text(&head)));
        out.replace(head, &if outer.ends_with(char::is_alphanumeric) { marks + " " } else { marks });
    }
    gaps.iter().zip(joints).for_each(|(gap, joint)| out.replace(gap.clone(), &joint));
    if !tail.is_empty() {
        out.replace(tail.clone(), &without(separator, text(&tail)));
    }
}

/// `gap` without the `separator` that follows each of the original's characters.
fn without(separator: &str, gap: &str) -> String {
    let (mut kept, mut rest) = (String::new(), gap.chars());
    loop {
        rest = rest.as_str().strip_prefix(separator).unwrap_or(rest.as_str()).chars();
        let Some(c) = rest.next() else { return kept };
        kept.push(c);
    }
}
