//! Cuts text into words and sentences.

use std::ops::Range;

const SEED: u32 = 0x811C_9DC5;

/// Letters and digits, with any apostrophe between them, and any point or comma between digits.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Word {
    /// Its bytes in the text.
    pub span: Range<usize>,
    /// Its [`hash`].
    pub hash: u32,
    /// Whether it is the first of a sentence or line.
    pub starts_sentence: bool,
}

/// The same for `Can't`, `can’t` and `cant`, and for `1,000` and `1000`.
pub fn hash(word: &str) -> u32 {
    word.chars().filter(|character| !matches!(character, '\'' | '’' | ',')).fold(SEED, mix)
}

#[inline]
fn mix(hash: u32, character: char) -> u32 {
    let small = if character.is_ascii() {
        character.to_ascii_lowercase()
    } else {
        character.to_lowercase().next().unwrap_or(character)
    };
    (hash ^ u32::from(small)).wrapping_mul(0x0100_0193)
}

/// The words of `text`, in order.
pub fn words(text: &str) -> Vec<Word> {
    let mut words = Vec::<Word>::with_capacity(text.len() / 5);
    let mut characters = text.char_indices().peekable();
    let mut starts_sentence = true;
    while let Some((start, first)) = characters.next() {
        if !first.is_alphanumeric() {
            let ends_here = || characters.peek().is_none_or(|(_, next)| !next.is_alphanumeric());
            starts_sentence |= matches!(first, '\n' | '。') || (matches!(first, '.' | '!' | '?') && { ends_here }());
            continue;
        }
        let (mut hash, mut last, mut end) = (mix(SEED, first), first, start + first.len_utf8());
        while let Some(&(at, character)) = characters.peek() {
            let next = || text.get(at + character.len_utf8()..).and_then(|rest| rest.chars().next()).unwrap_or(' ');
            match character {
                _ if character.is_alphanumeric() => hash = mix(hash, character),
                '\'' | '’' if next().is_alphabetic() => {}
                ',' if last.is_ascii_digit() && next().is_ascii_digit() => {}
                '.' if last.is_ascii_digit() && next().is_ascii_digit() => hash = mix(hash, character),
                _ => break,
            }
            (last, end) = (character, at + character.len_utf8());
            characters.next();
        }
        words.push(Word { span: start..end, hash, starts_sentence: std::mem::take(&mut starts_sentence) });
    }
    words
}

/// `words`, a sentence at a time.
pub fn sentences(words: &[Word]) -> impl Iterator<Item = &[Word]> {
    words.chunk_by(|_, next| !next.starts_sentence)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_and_apostrophes_stay_whole() {
        let text = "I can’t pay 1,250.50. See example.com!\nÉtÉ";
        let words = words(text);
        let spelt = |sentence: &[Word]| {
            sentence.iter().map(|word| text.get(word.span.clone()).unwrap()).collect::<Vec<_>>().join(" ")
        };
        assert_eq!(
            sentences(&words).map(spelt).collect::<Vec<_>>(),
            ["I can’t pay 1,250.50", "See example com", "ÉtÉ"]
        );
        assert_eq!([words[1].hash, words[3].hash, words[7].hash], ["cant", "1250.50", "été"].map(hash));
    }
}
