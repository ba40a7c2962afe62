//! Respells characters beyond ASCII for one pattern's automaton.
//!
//! A lazy DFA knows only ASCII word boundaries, and in UTF-8 a class such as `\w` takes hundreds
//! of states. So characters that the pattern cannot tell apart share a symbol, and a word
//! character's symbol starts and ends with a capital letter, which normalised text never holds.

use crate::dialect::{contains, set_of};
use crate::order;
use regex_syntax::hir::{Class, ClassBytes, ClassBytesRange, ClassUnicode, Hir, HirKind, Look};
use std::collections::BTreeMap;

const FIRST_NON_ASCII: u32 = 0x80;
/// Symbols below this take one byte, and the others four.
const SHORT_SYMBOLS: usize = 24;
const MAX_SYMBOLS: usize = 64 * 64;

/// The bytes that stand for one character.
pub(crate) struct Spelling {
    bytes: [u8; 4],
    len: usize,
}

impl Spelling {
    fn new(symbol: usize, is_word: bool) -> Self {
        let base = if is_word { b'A' } else { 0xC0 };
        if symbol < SHORT_SYMBOLS {
            return Self { bytes: [base + symbol as u8; 4], len: 1 };
        }
        let open = base + SHORT_SYMBOLS as u8;
        Self { bytes: [open, 0x80 | (symbol / 64) as u8, 0x80 | (symbol % 64) as u8, open + 1], len: 4 }
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        self.bytes.get(..self.len).unwrap_or_default()
    }
}

pub(crate) struct Alphabet {
    /// The first character of each interval, and the interval's symbol.
    intervals: Vec<(char, usize)>,
    unicode_words: bool,
}

impl Alphabet {
    /// `None` if the pattern tells too many characters apart.
    pub(crate) fn new(hir: &Hir) -> Option<Self> {
        let mut sets = Vec::new();
        collect_sets(hir, &mut sets);
        let edges = sets
            .iter()
            .flat_map(ClassUnicode::iter)
            .flat_map(|range| [Some(range.start()), (range.end()..=char::MAX).nth(1)]);
        let starts = edges.flatten().filter(|c| !c.is_ascii()).map(u32::from).chain([FIRST_NON_ASCII]);
        let mut symbols = BTreeMap::new();
        let mut intervals = Vec::new();
        for start in distinct(starts.collect()).into_iter().filter_map(char::from_u32) {
            let membership: Vec<bool> = sets.iter().map(|set| contains(set, start)).collect();
            let next = symbols.len();
            intervals.push((start, *symbols.entry(membership).or_insert(next)));
        }
        let unicode_words = hir.properties().look_set().contains_word_unicode();
        (symbols.len() <= MAX_SYMBOLS).then_some(Self { intervals, unicode_words })
    }

    pub(crate) fn spell(&self, c: char) -> Spelling {
        if c.is_ascii() {
            return Spelling { bytes: [c as u8; 4], len: 1 };
        }
        let interval = self.intervals.partition_point(|&(start, _)| start <= c).saturating_sub(1);
        let symbol = self.intervals.get(interval).map_or(0, |&(_, symbol)| symbol);
        Spelling::new(symbol, self.unicode_words && regex_syntax::is_word_character(c))
    }

    /// The same expression over respelled text.
    pub(crate) fn translate(&self, hir: &Hir) -> Hir {
        let all = |parts: &[Hir]| parts.iter().map(|part| self.translate(part)).collect();
        match hir.kind() {
            HirKind::Empty | HirKind::Class(Class::Bytes(_)) => hir.clone(),
            HirKind::Literal(literal) => {
                let mut bytes = Vec::new();
                String::from_utf8_lossy(&literal.0).chars().for_each(|c| bytes.extend(self.spell(c).bytes()));
                Hir::literal(bytes)
            }
            HirKind::Class(Class::Unicode(set)) => self.class(set),
            HirKind::Look(look) => Hir::look(ascii_look(*look)),
            HirKind::Capture(capture) => self.translate(&capture.sub),
            HirKind::Repetition(repeat) => Hir::repetition(repeat.with(self.translate(&repeat.sub))),
            HirKind::Concat(parts) => Hir::concat(all(parts)),
            HirKind::Alternation(branches) => Hir::alternation(all(branches)),
        }
    }

    fn class(&self, set: &ClassUnicode) -> Hir {
        let bytes = |ranges: Vec<ClassBytesRange>| Hir::class(Class::Bytes(ClassBytes::new(ranges)));
        let ascii = set.iter().filter(|range| range.start().is_ascii());
        let mut short: Vec<_> =
            ascii.map(|range| ClassBytesRange::new(range.start() as u8, range.end().min('\x7f') as u8)).collect();
        let mut capitals_removed = ClassBytes::new(short);
        capitals_removed.difference(&ClassBytes::new([ClassBytesRange::new(b'A', b'Z')]));
        short = capitals_removed.ranges().to_vec();

        let mut long: BTreeMap<_, Vec<_>> = BTreeMap::new();
        let members = self.intervals.iter().filter(|&&(start, _)| contains(set, start));
        for symbol in distinct(members.map(|&(_, symbol)| symbol as u32).collect()) {
            for is_word in [false, self.unicode_words] {
                match Spelling::new(symbol as usize, is_word) {
                    Spelling { bytes: [byte, ..], len: 1 } => short.push(ClassBytesRange::new(byte, byte)),
                    Spelling { bytes: [open, high, low, close], .. } => {
                        long.entry((open, high, close)).or_default().push(ClassBytesRange::new(low, low))
                    }
                }
            }
        }
        let long = long.into_iter().map(|((open, high, close), lows)| {
            Hir::concat(vec![Hir::literal([open, high]), bytes(lows), Hir::literal([close])])
        });
        Hir::alternation(std::iter::once(bytes(short)).chain(long).collect())
    }
}

/// In order.
fn distinct(mut numbers: Vec<u32>) -> Vec<u32> {
    order::sort_by_key(&mut numbers, |&number| number);
    numbers.dedup();
    numbers
}

fn collect_sets(hir: &Hir, sets: &mut Vec<ClassUnicode>) {
    let mut add = |set: ClassUnicode| {
        if !set.is_ascii() && !sets.contains(&set) {
            sets.push(set);
        }
    };
    match hir.kind() {
        HirKind::Literal(literal) => {
            String::from_utf8_lossy(&literal.0).chars().filter(|c| !c.is_ascii()).for_each(|c| add(set_of([c])))
        }
        HirKind::Class(Class::Unicode(set)) => add(set.clone()),
        kind => kind.subs().iter().for_each(|sub| collect_sets(sub, sets)),
    }
}

fn ascii_look(look: Look) -> Look {
    match look {
        Look::WordUnicode => Look::WordAscii,
        Look::WordUnicodeNegate => Look::WordAsciiNegate,
        Look::WordStartUnicode => Look::WordStartAscii,
        Look::WordEndUnicode => Look::WordEndAscii,
        Look::WordStartHalfUnicode => Look::WordStartHalfAscii,
        Look::WordEndHalfUnicode => Look::WordEndHalfAscii,
        other => other,
    }
}
