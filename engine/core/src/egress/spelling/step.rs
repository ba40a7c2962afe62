//! How one request differs from an earlier one.

/// A change of up to this many characters is a symbol, not a word.
const SYMBOL_CHARACTERS: usize = 2;
/// A number up to this could be a digit or a character's code. A larger one is taken for an id.
const LARGEST_CODE: u64 = 255;
const SHORTEST_NONCE: usize = 8;
const SMALLEST_PAGE: u64 = 5;

/// Of the changes to a request's words, the greatest decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Step {
    Same,
    /// Only page numbers, ids, cursors and the like have moved on.
    Onward,
    Tiny,
    Unrelated,
}

pub(super) fn step(before: &str, after: &str) -> Step {
    if before == after {
        return Step::Same;
    }
    let (before, after) = (words(before), words(after));
    match differing(&before, &after) {
        // Only punctuation has changed.
        ([], []) => Step::Tiny,
        (old, new) if old.len() == new.len() => {
            old.iter().zip(new).map(|(old, new)| word_step(old, new)).max().unwrap_or(Step::Tiny)
        }
        (old, new) => by_size(old.concat().chars().count(), new.concat().chars().count()),
    }
}

fn word_step(before: &str, after: &str) -> Step {
    if before == after {
        return Step::Same;
    }
    let (old, new): (Vec<_>, Vec<_>) = (before.chars().collect(), after.chars().collect());
    let (removed, added) = differing(&old, &new);
    let has_grown = after.starts_with(before) && added.len() <= SYMBOL_CHARACTERS;
    let ((old_stem, old_number), (new_stem, new_number)) = (numbered(before), numbered(after));
    match old_number.zip(new_number).filter(|_| old_stem == new_stem) {
        Some((from, to)) if is_paging(from, to) => Step::Onward,
        Some((_, to)) if to <= LARGEST_CODE || has_grown => Step::Tiny,
        Some(_) => Step::Onward,
        None => match by_size(removed.len(), added.len()) {
            Step::Unrelated if is_nonce(before) && is_nonce(after) => Step::Onward,
            step => step,
        },
    }
}

/// The next or previous page, or an offset that has grown by one page's size.
fn is_paging(from: u64, to: u64) -> bool {
    let stride = from.abs_diff(to);
    stride == 1 || (to > from && stride >= SMALLEST_PAGE && from % stride <= 1)
}

fn is_nonce(word: &str) -> bool {
    word.len() >= SHORTEST_NONCE && word.contains(|character: char| character.is_ascii_digit())
}

fn by_size(removed: usize, added: usize) -> Step {
    if removed.max(added) <= SYMBOL_CHARACTERS { Step::Tiny } else { Step::Unrelated }
}

/// `page12` is `page` and 12.
fn numbered(word: &str) -> (&str, Option<u64>) {
    let stem = word.trim_end_matches(|character: char| character.is_ascii_digit());
    (stem, word.strip_prefix(stem).and_then(|digits| digits.parse().ok()))
}

fn words(text: &str) -> Vec<&str> {
    text.split(|character: char| !character.is_alphanumeric()).filter(|word| !word.is_empty()).collect()
}

/// What is left of each without their common start and end.
fn differing<'a, T: PartialEq>(mut old: &'a [T], mut new: &'a [T]) -> (&'a [T], &'a [T]) {
    while let ([one, old_rest @ ..], [other, new_rest @ ..]) = (old, new)
        && one == other
    {
        (old, new) = (old_rest, new_rest);
    }
    while let ([old_rest @ .., one], [new_rest @ .., other]) = (old, new)
        && one == other
    {
        (old, new) = (old_rest, new_rest);
    }
    (old, new)
}
