//! Finds the national ids that `schemes` describes.

use super::schemes::{SCHEMES, Scheme};
use super::{Found, after, before, border, context::Context, run_before};
use safety_stack_scanner::Normalised;
use std::{cell::OnceCell, sync::LazyLock};

const MAX_LETTERS: usize = 6;
const MAX_LEN: usize = 18;

/// One way to write an id.
struct Form {
    scheme: &'static Scheme,
    shape: &'static [u8],
    /// What follows the first run of digits, which rules out most forms at once.
    next: Option<u8>,
    needs_cue: bool,
}

/// The forms for each `slot`, so that a number is compared with few.
static FORMS: LazyLock<Vec<Vec<Form>>> = LazyLock::new(|| {
    let mut forms = Vec::new();
    forms.resize_with(slot(MAX_LETTERS + 1, 0), Vec::new);
    for scheme in SCHEMES {
        for (shapes, needs_cue) in [(scheme.distinctive, false), (scheme.plain, true)] {
            for shape in shapes.iter().map(|shape| shape.as_bytes()) {
                let lead = shape.iter().take_while(|&&class| class != b'9').count();
                let digits = after(shape, lead).iter().take_while(|&&class| class == b'9').count();
                if let Some(forms) = forms.get_mut(slot(lead, digits)) {
                    forms.push(Form { scheme, shape, next: shape.get(lead + digits).copied(), needs_cue });
                }
            }
        }
    }
    forms
});

/// For an id with `lead` bytes before its first run of `digits` digits.
fn slot(lead: usize, digits: usize) -> usize {
    lead * (MAX_LEN + 2) + digits.min(MAX_LEN + 1)
}

/// The length of `ab ` if that stands before a digit at `at`, as in a National Insurance number.
pub(super) fn spaced_lead(text: &[u8], at: usize) -> usize {
    match (before(text, at), text.get(at)) {
        ([.., b'a'..=b'z', b'a'..=b'z', b' '], Some(b'0'..=b'9')) => 3,
        _ => 0,
    }
}

/// The id whose first run of digits is the `digits` at `at`.
pub(super) fn around(source: &Normalised, at: usize, digits: usize) -> Option<Found> {
    let text = source.bytes();
    // Inside a row of numbers, only the longest id is distinctive enough.
    if digits < MAX_LEN && matches!(before(text, at), [.., b'0'..=b'9', b' ']) && text.get(at + digits) == Some(&b' ') {
        return None;
    }
    let with_lead = |lead: usize| {
        let forms = FORMS.get(slot(lead, digits)).filter(|forms| !forms.is_empty())?;
        let start = at - lead;
        // Unless it is a diff's, a plus belongs to a phone or to base64.
        let is_after_plus = before(text, start).ends_with(b"+") && !border::is_added_line(before(text, start));
        if is_after_plus || !border::can_start(source, start) {
            return None;
        }
        let (next, context) = (text.get(at + digits).copied().unwrap_or_default(), OnceCell::new());
        let form = forms
            .iter()
            .find(|form| form.next.is_none_or(|class| fits(class, next)) && form.is_at(text, start, &context))?;
        Some((form.scheme.format, start..start + form.shape.len()))
    };
    let spaced = spaced_lead(text, at);
    with_lead(run_before(text, at, MAX_LETTERS + 1, |byte| byte.is_ascii_lowercase()))
        .or_else(|| if spaced > 0 { with_lead(spaced) } else { None })
}

fn fits(class: u8, byte: u8) -> bool {
    match class {
        b'9' => byte.is_ascii_digit(),
        b'A' => byte.is_ascii_lowercase(),
        b'X' => byte.is_ascii_alphanumeric(),
        _ => byte == class,
    }
}

impl Form {
    fn is_at<'a>(&self, text: &'a [u8], start: usize, context: &OnceCell<Context<'a>>) -> bool {
        let Some((written, after)) = after(text, start).split_at_checked(self.shape.len()) else { return false };
        let goes_on = match after {
            [b'a'..=b'z' | b'0'..=b'9', ..] => true,
            // A further group, as in a card number.
            [b' ', b'0'..=b'9', b'0'..=b'9', b'0'..=b'9', ..] => self.needs_cue && self.shape.contains(&b' '),
            _ => !border::can_end(text, start + written.len()),
        };
        // The slot has already matched a shape of digits alone.
        if goes_on || self.next.is_some() && !self.shape.iter().zip(written).all(|(&class, &byte)| fits(class, byte)) {
            return false;
        }
        // With no separator and no letter past `f`, it could be a short hash or a constant like `12345678L`.
        let could_be_code =
            || written.len() < 10 && written.iter().all(|&byte| byte.is_ascii_hexdigit() || byte == b'l');
        if (self.needs_cue || could_be_code())
            && !context.get_or_init(|| Context::new(before(text, start))).has(self.scheme.cues)
        {
            return false;
        }
        let value: Vec<u8> = written.iter().copied().filter(u8::is_ascii_alphanumeric).collect();
        (self.scheme.is_valid)(&value)
    }
}
