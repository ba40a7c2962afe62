//! One pattern's lazy DFA, run from a given start.

use crate::{alphabet::Alphabet, dialect};
use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::nfa::thompson::{self, WhichCaptures};
use regex_automata::{Anchored, MatchKind, hybrid::LazyStateID, util::start};
use regex_syntax::hir::Hir;
use std::ops::Range;

const CACHE_BYTES: usize = 1 << 20;
/// Most false starts show within this many bytes.
const GLANCE: usize = 48;
const SEARCH_STEP: usize = 256;
/// Trying so many starts one by one takes about as long as building the reverse automaton.
const WORTH_REVERSING: usize = 8 << 10;

/// What a search has shown.
pub(crate) struct Searched {
    /// No match starts before this.
    pub(crate) clear_to: usize,
    pub(crate) read_to: usize,
}

/// An attempt to match from `start`, which can pause and go on.
#[derive(Copy, Clone, Debug)]
pub(crate) struct Run {
    pub(crate) start: usize,
    pub(crate) at: usize,
    pub(crate) state: LazyStateID,
    /// The end of the best match so far.
    pub(crate) end: Option<usize>,
}

/// Methods return `None` if the automaton fails, which its configuration should rule out.
pub(crate) struct Verifier {
    alphabet: Alphabet,
    hir: Hir,
    dfa: DFA,
    cache: Cache,
    /// Built on first use.
    reverse: Option<Box<(Cache, DFA)>>,
}

impl Verifier {
    pub(crate) fn new(regex: &str) -> Option<Self> {
        let hir = dialect::parse(regex).ok()?;
        let alphabet = Alphabet::new(&hir)?;
        let hir = alphabet.translate(&hir);
        let dfa = build(&hir, false)?;
        Some(Self { alphabet, hir, cache: dfa.create_cache(), dfa, reverse: None })
    }

    /// Changes when the cache has filled up and all earlier states have become void.
    pub(crate) fn generation(&self) -> usize {
        self.cache.clear_count()
    }

    pub(crate) fn is_unbounded(&self) -> bool {
        self.hir.properties().maximum_len().is_none()
    }

    /// Whether a glance shows that no match starts at `start`, which spares keeping track of it.
    pub(crate) fn fails_at_once(&mut self, text: &[u8], start: usize) -> bool {
        // Once the cache has overflowed, only a track may fill it, so that the track notices.
        if self.generation() > 0 || !is_boundary(text, start) {
            return false;
        }
        let Some(mut run) = self.begin(text, start) else { return false };
        self.read(&mut run, text, text.len().min(start + GLANCE)).is_some() && run.state.is_dead() && run.end.is_none()
    }

    /// Tries every start from `from` on in one pass, as far as the first match. The text must be whole.
    ///
    /// Some patterns need far too many states for that. The search then gives up, and rules nothing out.
    pub(crate) fn search(&mut self, text: &[u8], from: usize) -> Option<Searched> {
        let mut run = self.begin_as(Anchored::No, text, from)?;
        while !run.state.is_dead() && run.at < text.len() {
            if self.generation() > 0 {
                return Some(Searched { clear_to: from, read_to: text.len() });
            }
            let stop = text.len().min(run.at + SEARCH_STEP);
            self.read(&mut run, text, stop)?;
        }
        self.conclude(&mut run)?;
        let mut clear_to = run.end.map_or(text.len(), |_| from);
        if let Some(end) = run.end.filter(|end| end - from >= WORTH_REVERSING) {
            self.read_backwards(Anchored::Yes, text, from..end, &mut |start| clear_to = start)?;
        }
        Some(Searched { clear_to, read_to: run.at })
    }

    #[inline]
    pub(crate) fn begin(&mut self, text: &[u8], start: usize) -> Option<Run> {
        self.begin_as(Anchored::Yes, text, start)
    }

    #[inline]
    fn begin_as(&mut self, anchored: Anchored, text: &[u8], start: usize) -> Option<Run> {
        let behind = match text.get(..start)?.last() {
            Some(byte) if !byte.is_ascii() => {
                let c = decode(text, floor_boundary(text, start - 1))?;
                self.alphabet.spell(c).bytes().last().copied()
            }
            byte => byte.copied(),
        };
        let config = start::Config::new().anchored(anchored).look_behind(behind);
        let state = self.dfa.start_state(&mut self.cache, &config).ok()?;
        Some(Run { start, at: start, state, end: None })
    }

    /// Reads on until the run is dead or has reached `stop`.
    #[inline]
    pub(crate) fn read(&mut self, run: &mut Run, text: &[u8], stop: usize) -> Option<()> {
        let (mut at, mut state) = (run.at, run.state);
        while at < stop && !state.is_dead() {
            let byte = *text.get(at)?;
            // A state reports the match that ended just before the byte that led to it.
            if byte.is_ascii() {
                state = self.dfa.next_state(&mut self.cache, state, byte).ok()?;
                if state.is_match() {
                    run.end = Some(at);
                }
                at += 1;
            } else {
                let c = decode(text, at)?;
                for &byte in self.alphabet.spell(c).bytes() {
                    state = self.dfa.next_state(&mut self.cache, state, byte).ok()?;
                    if state.is_match() {
                        run.end = Some(at);
                    }
                }
                at += c.len_utf8();
            }
        }
        (run.at, run.state) = (at, state);
        Some(())
    }

    /// Tells the run that the text ends where it stands.
    pub(crate) fn conclude(&mut self, run: &mut Run) -> Option<()> {
        if self.dfa.next_eoi_state(&mut self.cache, run.state).ok()?.is_match() {
            run.end = Some(run.at);
        }
        Some(())
    }

    /// Reports each offset from `from` on at which a match starts, last first, in one pass.
    pub(crate) fn starts(&mut self, text: &[u8], from: usize, mut report: impl FnMut(usize)) -> Option<()> {
        self.read_backwards(Anchored::No, text, from..text.len(), &mut report)
    }

    /// The same, for the matches in `span`, or if anchored for those that end where it does.
    fn read_backwards(
        &mut self,
        anchored: Anchored,
        text: &[u8],
        span: Range<usize>,
        report: &mut dyn FnMut(usize),
    ) -> Option<()> {
        if self.reverse.is_none() {
            self.reverse = build(&self.hir, true).map(|dfa| Box::new((dfa.create_cache(), dfa)));
        }
        let (cache, dfa) = self.reverse.as_deref_mut()?;
        let ahead = match text.get(span.end) {
            Some(byte) if !byte.is_ascii() => self.alphabet.spell(decode(text, span.end)?).bytes().first().copied(),
            byte => byte.copied(),
        };
        let mut state = dfa.start_state(cache, &start::Config::new().anchored(anchored).look_behind(ahead)).ok()?;
        // A state reports the match that starts just after the character that led to it.
        let first = floor_boundary(text, span.start.saturating_sub(1));
        for (offset, c) in str::from_utf8(text.get(first..span.end)?).ok()?.char_indices().rev() {
            for &byte in self.alphabet.spell(c).bytes().iter().rev() {
                state = dfa.next_state(cache, state, byte).ok()?;
                if state.is_match() {
                    report(first + offset + c.len_utf8());
                }
            }
            if state.is_dead() {
                return Some(());
            }
        }
        if span.start == 0 && dfa.next_eoi_state(cache, state).ok()?.is_match() {
            report(0);
        }
        Some(())
    }
}

fn build(hir: &Hir, reverse: bool) -> Option<DFA> {
    let config = thompson::Config::new().utf8(false).reverse(reverse).which_captures(WhichCaptures::None);
    let nfa = thompson::Compiler::new().configure(config).build_from_hir(hir).ok()?;
    let kind = if reverse { MatchKind::All } else { MatchKind::LeftmostFirst };
    let config = DFA::config().match_kind(kind).cache_capacity(CACHE_BYTES).skip_cache_capacity_check(true);
    DFA::builder().configure(config).build_from_nfa(nfa).ok()
}

pub(crate) fn is_boundary(text: &[u8], at: usize) -> bool {
    text.get(at).is_none_or(|byte| byte & 0xC0 != 0x80)
}

pub(crate) fn floor_boundary(text: &[u8], at: usize) -> usize {
    (0..=at).rfind(|&at| is_boundary(text, at)).unwrap_or(0)
}

/// The character beyond ASCII at `at`.
#[inline]
fn decode(text: &[u8], at: usize) -> Option<char> {
    let bits = |byte: u8, count: u32| u32::from(byte) & ((1 << count) - 1);
    char::from_u32(match *text.get(at..)? {
        [a @ 0xC0..=0xDF, b, ..] => bits(a, 5) << 6 | bits(b, 6),
        [a @ 0xE0..=0xEF, b, c, ..] => bits(a, 4) << 12 | bits(b, 6) << 6 | bits(c, 6),
        [a @ 0xF0..=0xF7, b, c, d, ..] => bits(a, 3) << 18 | bits(b, 6) << 12 | bits(c, 6) << 6 | bits(d, 6),
        _ => return None,
    })
}
