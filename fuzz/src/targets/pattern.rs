//! A pattern, a text and the size of its chunks.

use std::ops::{Range, RangeInclusive};

use safety_stack_scanner::{Normalised, Plan, Progress, Scanner};

use crate::fixtures::literals;
use crate::input::{chunk_size, chunks, join, texts};

/// As an alternative, these leave a pattern with no literal to look for.
const UNUSED: RangeInclusive<char> = '\u{f0000}'..='\u{ffffd}';

pub fn seeds() -> Vec<Vec<u8>> {
    let words = literals("engine/scanner/tests");
    words.windows(3).map(|three| join(&["2", &three.concat(), &three.concat().repeat(2)])).collect()
}

pub fn check(input: &[u8]) {
    let [size, regex, text] = texts(input);
    let plan = match Plan::new(&regex) {
        Ok(plan) => plan,
        Err(error) => return assert!(regex.get(error.span.clone()).is_some(), "{error:?}"),
    };
    let text = text.replace(|character| UNUSED.contains(&character), "");
    let mut scanner = Scanner::new([(plan, 1)]);
    let whole = matches(&mut scanner, std::slice::from_ref(&text));
    assert!(whole.iter().all(|span| text.get(span.clone()).is_some_and(|found| !found.is_empty())), "{whole:?}");
    assert_eq!(matches(&mut scanner, &chunks(&text, chunk_size(&*size))), whole);
    if let Ok(unaided) = Plan::new(&format!("[{}-{}]|{regex}", UNUSED.start(), UNUSED.end())) {
        assert_eq!(matches(&mut Scanner::new([(unaided, 1)]), &[text]), whole);
    }
}

fn matches(scanner: &mut Scanner, chunks: &[String]) -> Vec<Range<usize>> {
    let (mut text, mut progress, mut found) = (Normalised::default(), Progress::default(), Vec::new());
    for (index, chunk) in chunks.iter().enumerate() {
        text.push(chunk);
        if index + 1 < chunks.len() {
            scanner.advance(&mut progress, &text, 1, &mut found);
        }
    }
    text.finish();
    scanner.advance(&mut progress, &text, 1, &mut found);
    found.into_iter().map(|found| text.original_span(found.span)).collect()
}
