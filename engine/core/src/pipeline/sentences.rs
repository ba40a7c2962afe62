//! Where a text that is still being written may be cut.

/// A sentence that runs on for this long is cut wherever it is.
const MAX_SENTENCE_BYTES: usize = 1024;

/// The first end of a sentence or a line after `from`. More text never changes an answer that is not `None`.
pub(super) fn next_end(text: &str, from: usize) -> Option<usize> {
    let from = text.ceil_char_boundary(from);
    let mut characters = text.get(from..)?.char_indices().peekable();
    while let Some((_, character)) = characters.next() {
        let &(at, next) = characters.peek()?;
        let is_stop = matches!(character, '.' | '!' | '?' | '؟' | '।') && next == ' ';
        if is_stop || next == '\n' || matches!(character, '。' | '！' | '？') || at >= MAX_SENTENCE_BYTES {
            return Some(from + at);
        }
    }
    None
}
