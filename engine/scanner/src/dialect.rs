//! Parses a pattern and rewrites it to match normalised text.

use crate::compose::compose;
use crate::fold::{changes, fold};
use regex_syntax::ast::{self, Ast, Flag, FlagsItemKind, GroupKind, parse::ParserBuilder};
use regex_syntax::hir::translate::TranslatorBuilder;
use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, Hir, HirKind, Look, Repetition};
use std::{cell::RefCell, ops::Range};

const MAX_BYTES: usize = 8192;
/// Characters and classes, with counted repetitions written out.
const MAX_SIZE: usize = 10_000;
const MAX_NESTING: u32 = 64;
/// A class up to this size lists characters; a larger one describes a script or a category.
const SMALL_CLASS: usize = 128;
const REMEMBERED_CLASSES: usize = 32;

/// Why a pattern was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct SyntaxError {
    /// What is wrong, for the pattern's author.
    pub message: String,
    /// The bytes of the pattern at fault.
    pub span: Range<usize>,
}

/// The expression that `regex` stands for on normalised text.
pub fn parse(regex: &str) -> Result<Hir, SyntaxError> {
    let refuse = |message: String| Err(SyntaxError { message, span: 0..regex.len() });
    if regex.len() > MAX_BYTES {
        return refuse(format!("the pattern is too large: it is longer than {MAX_BYTES} bytes"));
    }
    if let Some(at) = regex.find('\u{8}') {
        let message = r"`\b` is read as a backspace here: between double quotes, a word boundary is `\\b`".into();
        return Err(SyntaxError { message, span: at..at + 1 });
    }
    let parsed = ParserBuilder::new().nest_limit(MAX_NESTING).build().parse(regex);
    let mut ast = parsed.map_err(|error| located(explain(error.kind()), error.span()))?;
    drop_case_flags(&mut ast);
    let translated = TranslatorBuilder::new().multi_line(true).build().translate(regex, &ast);
    let hir = rewrite(&translated.map_err(|error| located(error.kind().to_string(), error.span()))?);
    if size(&hir) > MAX_SIZE {
        return refuse(format!("the pattern is too large: its repetitions expand to more than {MAX_SIZE} characters"));
    }
    if has_text_after_end(&hir) {
        return refuse(r"`$` is the end of a line, so what follows it can never match: a dollar sign is `\$`".into());
    }
    match hir.properties().minimum_len() {
        Some(0) => refuse("the pattern matches the empty string, so it would match every text".into()),
        _ => Ok(hir),
    }
}

/// Folding already ignores case, and honouring `(?i)` as well would take a second large table.
fn drop_case_flags(ast: &mut Ast) {
    let drop_from =
        |flags: &mut ast::Flags| flags.items.retain(|item| item.kind != FlagsItemKind::Flag(Flag::CaseInsensitive));
    match ast {
        Ast::Flags(set) => drop_from(&mut set.flags),
        Ast::Group(group) => {
            if let GroupKind::NonCapturing(flags) = &mut group.kind {
                drop_from(flags);
            }
            drop_case_flags(&mut group.ast);
        }
        Ast::Repetition(repeat) => drop_case_flags(&mut repeat.ast),
        Ast::Alternation(branches) => branches.asts.iter_mut().for_each(drop_case_flags),
        Ast::Concat(parts) => parts.asts.iter_mut().for_each(drop_case_flags),
        _ => {}
    }
}

fn located(message: String, span: &ast::Span) -> SyntaxError {
    SyntaxError { message, span: span.start.offset..span.end.offset }
}

fn explain(kind: &ast::ErrorKind) -> String {
    match kind {
        ast::ErrorKind::UnsupportedLookAround => "lookahead and lookbehind are not supported".into(),
        kind => kind.to_string(),
    }
}

fn size(hir: &Hir) -> usize {
    match hir.kind() {
        HirKind::Literal(literal) => literal.0.len(),
        HirKind::Repetition(repeat) => {
            size(&repeat.sub).saturating_mul(repeat.max.unwrap_or(repeat.min).max(1) as usize)
        }
        kind => kind.subs().iter().map(size).fold(1, usize::saturating_add),
    }
}

fn has_text_after_end(hir: &Hir) -> bool {
    let parts = hir.kind().subs();
    let is_dead = |pair: &[Hir]| matches!(pair, [end, next] if *end == Hir::look(Look::EndLF) && stays_in_line(next));
    matches!(hir.kind(), HirKind::Concat(_)) && parts.windows(2).any(is_dead) || parts.iter().any(has_text_after_end)
}

/// Whether it surely starts with a character that is no line feed.
fn stays_in_line(hir: &Hir) -> bool {
    match hir.kind() {
        HirKind::Literal(literal) => !literal.0.starts_with(b"\n"),
        HirKind::Class(Class::Unicode(set)) => !contains(set, '\n'),
        HirKind::Repetition(repeat) => repeat.min > 0 && stays_in_line(&repeat.sub),
        _ => false,
    }
}

fn rewrite(hir: &Hir) -> Hir {
    match hir.kind() {
        HirKind::Empty | HirKind::Look(_) => hir.clone(),
        HirKind::Capture(capture) => rewrite(&capture.sub),
        HirKind::Literal(literal) => concat(text(&composed(&String::from_utf8_lossy(&literal.0)))),
        HirKind::Class(Class::Unicode(set)) if is_small(set) => class(set),
        HirKind::Class(Class::Unicode(set)) => large_class(set),
        HirKind::Class(Class::Bytes(set)) => set.to_unicode_class().map_or_else(Hir::fail, |set| class(&set)),
        HirKind::Concat(parts) => concat(parts.iter().map(rewrite)),
        HirKind::Alternation(branches) => Hir::alternation(branches.iter().map(rewrite).collect()),
        HirKind::Repetition(repeat) => {
            let mut repeat = repeat.with(rewrite(&repeat.sub));
            if gap(&repeat.sub).is_some() {
                (repeat.min, repeat.max) = (repeat.min.min(1), Some(1));
            }
            Hir::repetition(repeat)
        }
    }
}

fn composed(text: &str) -> String {
    let folded = |c: char| fold(c).and_then(|to| to.parse().ok()).unwrap_or(c);
    let mut composed = String::new();
    for c in text.chars() {
        let joined = composed.chars().next_back().and_then(|last| compose(folded(last), folded(c)));
        if joined.is_some() {
            composed.pop();
        }
        composed.push(joined.unwrap_or(c));
    }
    composed
}

/// Runs of characters that need no folding stay in one piece.
fn text(text: &str) -> impl Iterator<Item = Hir> {
    let needs_care = |c: char| c == ' ' || c == '\n' || fold(c).is_some();
    text.split_inclusive(needs_care).flat_map(move |piece| {
        let last = piece.chars().next_back().filter(|&c| needs_care(c));
        let plain = piece.strip_suffix(needs_care).unwrap_or(piece);
        std::iter::once(Hir::literal(plain.as_bytes())).chain(last.map(character))
    })
}

fn character(c: char) -> Hir {
    match fold(c).unwrap_or(c.encode_utf8(&mut [0; 4])) {
        " " => Hir::class(Class::Unicode(set_of([' ', '\n']))),
        text => Hir::literal(text.as_bytes()),
    }
}

/// How much an expression that matches only whitespace demands.
#[derive(PartialEq, PartialOrd)]
enum Gap {
    Optional,
    Any,
    LineBreak,
}

fn gap(hir: &Hir) -> Option<Gap> {
    match hir.kind() {
        HirKind::Literal(literal) if *literal.0 == *b"\n" => Some(Gap::LineBreak),
        HirKind::Class(Class::Unicode(set)) if *set == set_of([' ', '\n']) => Some(Gap::Any),
        HirKind::Repetition(Repetition { min: 0, sub, .. }) => gap(sub).map(|_| Gap::Optional),
        _ => None,
    }
}

/// Joins `parts`. The text has one byte for a run of whitespace, so adjacent gaps become one.
fn concat(parts: impl Iterator<Item = Hir>) -> Hir {
    let mut joined: Vec<Hir> = Vec::new();
    let flattened = parts.flat_map(|part| match part.kind() {
        HirKind::Concat(parts) => parts.clone(),
        HirKind::Empty => Vec::new(),
        _ => vec![part],
    });
    for part in flattened {
        match (joined.last().and_then(gap), gap(&part)) {
            (Some(last), Some(next)) if last > Gap::Optional && next <= last => continue,
            (Some(_), Some(next)) if next > Gap::Optional => drop(joined.pop()),
            _ => {}
        }
        joined.push(part);
    }
    Hir::concat(joined)
}

/// Folding `\w` takes far longer than the rest of a pattern, and most patterns use the same few classes.
fn large_class(set: &ClassUnicode) -> Hir {
    thread_local! {
        static FOLDED: RefCell<Vec<(ClassUnicode, Hir)>> = const { RefCell::new(Vec::new()) };
    }
    FOLDED.with_borrow_mut(|known| {
        if let Some((_, folded)) = known.iter().find(|(other, _)| other == set) {
            return folded.clone();
        }
        let folded = class(set);
        if known.len() < REMEMBERED_CLASSES {
            known.push((set.clone(), folded.clone()));
        }
        folded
    })
}

fn class(set: &ClassUnicode) -> Hir {
    // `[^a-z]` holds `é`, but must not come to hold `e`: fold what it excludes instead.
    if set.ranges().last().is_some_and(|range| range.end() == char::MAX) {
        let mut excluded = set.clone();
        excluded.negate();
        let mut allowed = image(&excluded);
        allowed.negate();
        // `[^\t]` must not stop at a space, though a tab becomes one.
        allowed.union(&set_of(contains(set, ' ').then_some(' ')));
        return Hir::class(Class::Unicode(allowed));
    }
    let mut folded = image(set);
    if contains(&folded, ' ') {
        folded.union(&set_of(['\n']));
    }
    let mut branches = Vec::new();
    if is_small(set) {
        let expansions = changed(set).filter(|(_, to)| to.chars().nth(1).is_some());
        branches.extend(expansions.map(|(_, to)| Hir::literal(to.as_bytes())));
        branches.dedup();
    }
    if !folded.ranges().is_empty() || set.ranges().is_empty() {
        branches.push(Hir::class(Class::Unicode(folded)));
    }
    if branches.is_empty() { Hir::empty() } else { Hir::alternation(branches) }
}

/// The single characters that the members of `set` become.
fn image(set: &ClassUnicode) -> ClassUnicode {
    let singles = changed(set).filter_map(|(_, to)| to.parse::<char>().ok());
    let mut image = set_of(singles.filter(|&c| !contains(set, c)));
    image.union(set);
    // Members that cannot occur are harmless, but without them `[Aa]` is a literal again.
    if is_small(set) {
        image.difference(&set_of(changed(set).map(|(from, _)| from)));
    }
    image
}

fn changed(set: &ClassUnicode) -> impl Iterator<Item = (char, &'static str)> {
    set.iter().flat_map(|range| changes(range.start()..=range.end()))
}

fn is_small(set: &ClassUnicode) -> bool {
    set.iter().map(ClassUnicodeRange::len).sum::<usize>() <= SMALL_CLASS
}

pub(crate) fn set_of(members: impl IntoIterator<Item = char>) -> ClassUnicode {
    ClassUnicode::new(members.into_iter().map(|c| ClassUnicodeRange::new(c, c)))
}

pub(crate) fn contains(set: &ClassUnicode, c: char) -> bool {
    let ranges = set.ranges();
    ranges.get(ranges.partition_point(|range| range.end() < c)).is_some_and(|range| range.start() <= c)
}
