//! Joins what half-width and decomposed text writes apart: a kana and its voicing mark, and a Korean syllable's letters.

include!(concat!(env!("OUT_DIR"), "/voiced_kana.rs"));

const FIRST_SYLLABLE: u32 = 0xAC00;
const VOWELS: u32 = 21;
/// One of them is none.
const FINALS: u32 = 28;

/// The character that the two make. All three take three bytes.
pub(crate) fn compose(base: char, addition: char) -> Option<char> {
    let (base, addition) = (u32::from(base), u32::from(addition));
    char::from_u32(match (base, addition) {
        (0x1100..=0x1112, 0x1161..=0x1175) => FIRST_SYLLABLE + ((base - 0x1100) * VOWELS + addition - 0x1161) * FINALS,
        (FIRST_SYLLABLE..=0xD7A3, 0x11A8..=0x11C2) if (base - FIRST_SYLLABLE).is_multiple_of(FINALS) => {
            base + addition - 0x11A7
        }
        (_, 0x3099 | 0x309A) => VOICED_KANA.iter().find(|(from, _)| *from == (base, addition))?.1,
        _ => return None,
    })
}

/// The last character of `text`, if it is near those that [`compose`] adds to.
#[inline]
pub(crate) fn open_end(text: &[u8]) -> Option<&[u8; 3]> {
    text.last_chunk().filter(|last| matches!(last, [0xE1, 0x84, _] | [0xE3, 0x81..=0x83, _] | [0xEA..=0xED, ..]))
}
