//! The words that say that a number is a phone's.

use crate::pii::{contains, context, number::Reading, run_after};

const CUE_WORDS: usize = 4;

pub(super) fn has_cue(number: &Reading) -> bool {
    let is_labelled_after = || match number.after {
        [b' ' | b'-', b'(', label @ ..] | [b' ' | b'-', label @ ..] => {
            let word = label.get(..run_after(label, 0, 8, |byte| byte.is_ascii_alphabetic()));
            number.shape.len() > 1 && matches!(word, Some(b"office" | b"mobile" | b"fax" | b"cell"))
        }
        _ => false,
    };
    let mut words = context::words(number.before);
    // `call_id` and `phone price` name something else.
    let nearest = words.clone().next().unwrap_or_default();
    let names_other = matches!(
        nearest,
        b"id" | b"ids" | b"time" | b"timestamp" | b"date" | b"price" | b"costs" | b"order" | b"account" | b"imei"
    );
    !names_other && words.by_ref().take(CUE_WORDS).any(|word| is_cue(word, number.shape.len() > 1))
        || is_labelled_after()
}

/// Whether a word for a phone names the number directly, as in `Tel: ` and `call me on `.
pub(in crate::pii) fn is_labelled(before: &[u8]) -> bool {
    let is_filler = |word: &&[u8]| matches!(*word, b"number" | b"no" | b"is" | b"me" | b"us" | b"on" | b"at");
    let label = context::words(before).find(|word| !is_filler(word));
    label.is_some_and(|word| word != b"phones" && is_cue(word, false))
}

/// Words about getting in touch are weaker than words for a phone, so they need a grouped number.
fn is_cue(word: &[u8], is_grouped: bool) -> bool {
    match word {
        b"tel" | b"mobile" | b"cell" | b"fax" | b"call" | b"dial" | b"whatsapp" | b"sms" | b"landline" | b"hotline"
        | b"movil" | b"celular" => true,
        b"contact" | b"reach" | b"ring" | b"called" | b"calling" | b"calls" | b"answering" | b"message"
        | b"messages" | b"desk" => is_grouped,
        _ if word.is_ascii() => {
            [&b"phone"[..], b"telephon", b"telefon", b"cellphone"].iter().any(|stem| word.starts_with(stem))
        }
        _ => ["телефон", "电话", "電話", "手机", "携帯", "전화", "هاتف"].iter().any(|stem| contains(word, stem)),
    }
}
