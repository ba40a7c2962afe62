//! Letters that look like those of another script.

use super::lexicon::{LONGEST_WORD, Lexicon};
use super::revealed::{Revealed, runs};
use crate::vocabulary::Technique;
use safety_stack_scanner::fold;
use safety_stack_scanner::order;
use std::sync::LazyLock;

/// Each Latin letter, then its look-alikes.
const LOOKALIKES: &str = "aаАαΑɑᴀᎪꭺꓮ bВвЬьΒβʙᏴᏏƄƅꓐ cсСϲϹςᴄᏟꮯⲥꓚ dԁԀᴅᎠᏧꭰɗꓓ eеЕεΕєЄᴇᎬꭼҽꓰ fϜϝꜰքƒғꓝ gɡɢԌԍցᏀᏳǥꓖ \
    hһҺНнΗʜհᎻᏂħꓧ iіІιΙɪɩӀᎥꭵꓲ jјЈϳͿᴊյᎫʝꓙ kкКκΚᴋᏦꓗ lӏʟᏞԼǀɭꓡ mмМΜᴍᎷꓟ nոռпηΝɴꓠ oоОοΟσօՕᴏᎾⲟꓳ pрРρΡᴘᏢⲣꓑ \
    qԛԚզգǫꞯ rгʀᎡᏒꮢɾꓣ sѕЅꜱՏᏚᏕꮪʂꓢ tтТτΤᴛᎢꓔ uυμսՍᴜʋцꓴ vνѵѴᴠᏙꮩꓦ wԝԜωѡшաᴡᎳᏔꮃꓪ xхХχΧꓫ yуУүҮγΥʏᎩᎽꓬ zΖᴢᏃꮓʐꓜ";
/// Latin letters, and the Cyrillic ones that they pass for.
const LATIN: &str = "aAcCeEoOpPxXyYBHKMTk";
const CYRILLIC: &str = "аАсСеЕоОрРхХуУВНКМТк";
/// Where alphabets of white-on-black letters, bracketed letters and regional indicators start.
const ENCLOSED: [u32; 5] = [0x249C, 0x1F110, 0x1F150, 0x1F170, 0x1F1E6];

static TABLE: LazyLock<Vec<(char, char)>> = LazyLock::new(|| {
    let pairs = |group: &'static str| group.chars().skip(1).zip(group.chars().take(1).cycle());
    let mut table: Vec<_> = LOOKALIKES.split(' ').flat_map(pairs).collect();
    order::sort_by(&mut table, Ord::cmp);
    table
});

fn latin_twin(c: char) -> Option<char> {
    // Accented Latin, the scripts from Arabic to Georgian, punctuation, and those of East Asia.
    if matches!(c, ..'\u{127}' | '\u{600}'..'\u{13a0}' | '\u{1e00}'..'\u{249c}' | '\u{3000}'..'\u{a4d0}' | '\u{ac00}'..'\u{1f110}')
    {
        return None;
    }
    let enclosed = ENCLOSED.iter().find_map(|&first| u32::from(c).checked_sub(first).filter(|&index| index < 26));
    enclosed
        .map(|index| char::from(b'a' + index as u8))
        .or_else(|| TABLE.get(TABLE.binary_search_by_key(&c, |&(from, _)| from).ok()?).map(|&(_, to)| to))
}

fn cyrillic_twin(c: char) -> Option<char> {
    CYRILLIC.chars().nth(LATIN.find(c)?)
}

fn is_cyrillic(c: char) -> bool {
    ('\u{400}'..='\u{45f}').contains(&c)
}

/// Letters, and what the normaliser drops from between them.
fn is_in_word(c: char) -> bool {
    match c.is_ascii() {
        true => c.is_ascii_alphabetic(),
        false => is_cyrillic(c) || latin_twin(c).is_some() || c.is_alphabetic() || fold(c) == Some(""),
    }
}

/// Whether the word at `at` mixes scripts, or spells a known Latin word in look-alikes.
pub(super) fn sign(text: &str, at: usize, lexicon: &Lexicon) -> Option<Technique> {
    let (before, after) = text.split_at_checked(at)?;
    // The candidate is a look-alike, or a Latin letter just after one or after one and a space.
    let (before, after) = match after.starts_with(|c: char| c.is_ascii()) {
        true => text.split_at_checked(before.strip_suffix(' ').unwrap_or(before).char_indices().next_back()?.0)?,
        false => (before, after),
    };
    after.chars().next().filter(|&c| is_cyrillic(c) || latin_twin(c).is_some())?;
    let len = |chars: &mut dyn Iterator<Item = char>| -> usize {
        chars.take(LONGEST_WORD).take_while(|&c| is_in_word(c)).map(char::len_utf8).sum()
    };
    let word = text.get(before.len() - len(&mut before.chars().rev())..before.len() + len(&mut after.chars()))?;
    let is_mixed = word.contains(|c: char| c.is_ascii());
    let latin = word.chars().map(|c| latin_twin(c).unwrap_or(c));
    let is_swapped = || word.chars().all(|c| latin_twin(c).is_some()) && lexicon.cost(latin).is_some();
    (is_mixed || is_swapped()).then_some(Technique::Homoglyph)
}

pub(super) fn undo(out: &mut Revealed) {
    // A word that could be in either script is in that of the word before.
    let mut in_cyrillic = false;
    for (start, word) in runs(out.source, is_in_word) {
        if word.contains(|c: char| c.is_ascii() && cyrillic_twin(c).is_none()) {
            in_cyrillic = false;
        } else if word.contains(|c| is_cyrillic(c) && latin_twin(c).is_none()) {
            in_cyrillic = true;
        }
        for (at, c) in word.char_indices() {
            if let Some(twin) = if in_cyrillic { cyrillic_twin(c) } else { latin_twin(c) } {
                out.replace_char(start + at..start + at + c.len_utf8(), twin);
            }
        }
    }
}
