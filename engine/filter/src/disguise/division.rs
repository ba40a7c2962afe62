//! Puts the spaces back into a text whose letters all stood equally far apart.

use super::{lexicon::Lexicon, word_table::is_parted};

const CONTRACTIONS: [&str; 7] = ["s", "t", "re", "ll", "ve", "m", "d"];
const LONGEST_NAME: usize = 16;

/// Adds spaces to `joints`, which lie between `letters` and hold their punctuation.
pub(super) fn restore_spaces(letters: &[char], joints: &mut [String], lexicon: &Lexicon) {
    space_punctuation(letters, joints);
    let mut ends: Vec<usize> = (1..).zip(&*joints).filter(|(_, joint)| !joint.is_empty()).map(|(end, _)| end).collect();
    ends.push(letters.len());
    let mut start = 0;
    for (index, &end) in ends.iter().enumerate() {
        let is = |end: usize, text: &str| joints.get(end.wrapping_sub(1)).is_some_and(|joint| joint == text);
        let dot_then_at = is(end, ".") && ends.get(index + 1).is_some_and(|&next| is(next, "@"));
        let is_inside_address = is(start, "@") && is(end, ".") || is(start, ".") && is(end, "@");
        let leads_to_address = is(end, "@") || dot_then_at;
        if !is_inside_address || end - start > LONGEST_NAME {
            let group = letters.get(start..end).unwrap_or_default();
            let mut starts = lexicon.word_starts(group);
            // Before an address, a lone letter is the start of a name.
            if leads_to_address
                && let Some(last) = starts.iter().rposition(|&starts| starts)
                && let Some([true, joins]) = starts.get_mut(last.wrapping_sub(1)..=last)
            {
                *joins = false;
            }
            for ((joint, starts), &c) in
                joints.iter_mut().skip(start).zip(starts.into_iter().skip(1)).zip(group.iter().skip(1))
            {
                if starts && is_parted(c) {
                    joint.push(' ');
                }
            }
        }
        start = end;
    }
}

fn space_punctuation(letters: &[char], joints: &mut [String]) {
    let (mut is_quoting, mut contraction_end) = (false, None);
    for (index, joint) in joints.iter_mut().enumerate() {
        let Some([before, rest @ ..]) = letters.get(index..) else { return };
        let after = rest.first().copied().unwrap_or(' ');
        let follows = |suffix: &&&str| suffix.chars().eq(rest.iter().take(suffix.len()).map(char::to_ascii_lowercase));
        match joint.as_str() {
            "" if contraction_end == Some(index) => joint.push(' '),
            "" => {}
            "'" | "’" if !is_quoting && let Some(suffix) = CONTRACTIONS.iter().find(follows) => {
                contraction_end = Some(index + suffix.len());
            }
            "," | "." | ":" if before.is_numeric() && after.is_numeric() => {}
            "." if !after.is_uppercase() => {}
            marks => {
                let mut spaced = String::new();
                for c in marks.chars() {
                    let is_quote = matches!(c, '"' | '\'');
                    is_quoting ^= is_quote;
                    if matches!(c, '(' | '$' | '€' | '£' | '“') || is_quote && is_quoting {
                        spaced.push(' ');
                    }
                    spaced.push(c);
                }
                if spaced.ends_with([',', '.', ':', ';', '!', '?', ')', '”'])
                    || !is_quoting && spaced.ends_with(['"', '\''])
                {
                    spaced.push(' ');
                }
                *joint = spaced;
            }
        }
    }
}
