//! What each character becomes, in texts and patterns alike. `build.rs` decides.

use std::ops::RangeInclusive;

include!(concat!(env!("OUT_DIR"), "/fold_table.rs"));

const BLOCK: u32 = 64;
/// Tag characters and supplementary variation selectors.
const INVISIBLE_PLANE: RangeInclusive<u32> = 0xE_0000..=0xE_0FFF;

/// The replacement for `c`, or `None` if it stays. Whitespace becomes a space or a line feed.
#[inline]
pub fn fold(c: char) -> Option<&'static str> {
    let code = u32::from(c);
    let Some(&block) = INDEX.get((code / BLOCK) as usize) else {
        return INVISIBLE_PLANE.contains(&code).then_some("");
    };
    let offset = usize::from(*BLOCKS.get(usize::from(block))?.get((code % BLOCK) as usize)?);
    if offset == 0 {
        return None;
    }
    let len = usize::from(POOL.as_bytes().get(offset)? - b'0');
    POOL.get(offset + 1..offset + 1 + len)
}

/// Whether this code point is known neither to fold nor to join the one before it.
#[inline(always)]
pub(crate) fn is_unchanged(code: u32) -> bool {
    let block = INDEX.get((code / BLOCK) as usize).and_then(|&block| BLOCKS.get(usize::from(block)));
    block.and_then(|block| block.get((code % BLOCK) as usize)) == Some(&0)
}

/// The characters of `range` that change, with their replacements.
pub(crate) fn changes(range: RangeInclusive<char>) -> impl Iterator<Item = (char, &'static str)> {
    let (first, last) = (u32::from(*range.start()), u32::from(*range.end()));
    (first / BLOCK..=last / BLOCK)
        .filter(|&block| match INDEX.get(block as usize) {
            Some(&entry) => entry != 0,
            None => INVISIBLE_PLANE.contains(&(block * BLOCK)),
        })
        .flat_map(move |block| first.max(block * BLOCK)..=last.min(block * BLOCK + BLOCK - 1))
        .filter_map(char::from_u32)
        .filter_map(|c| Some((c, fold(c)?)))
}
