//! What a reviewer sees of a request: masked, bounded, and with the flagged parts chosen first.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::excerpt::{Excerpt, ends};
use super::outline::{Entry, Outline, Value};
use crate::edits::Patch;
use crate::gather::Gather;
use crate::request::{Decoded, Form, Request, Text};
use crate::{Finding, Role};

/// How much of the request is shown, paths included. Masks and notices of cuts come on top.
const VIEW_BYTES: usize = 32 << 10;
/// The share of it that flagged parts may take.
const FLAGGED_BYTES: usize = 24 << 10;
/// What a part costs besides its path and text.
const PART_BYTES: usize = 32;
/// Shown on each side of a flagged span.
const CONTEXT_BYTES: usize = 120;
/// A shorter piece of a text would tell a reviewer nothing.
const LEAST_BYTES: usize = 512;

/// A request as a reviewer sees it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ReviewView {
    /// In the order of the request.
    pub parts: Vec<ReviewPart>,
    /// How much of its text is not shown.
    pub omitted_bytes: usize,
    /// Whether some of what was flagged may be among it.
    pub flagged_cut: bool,
    /// How many parts, such as images, are not text.
    pub unread_parts: usize,
}

/// One value of a request.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ReviewPart {
    /// A JSON Pointer into the request, masked like the text.
    pub path: String,
    /// Who wrote it. Absent for a number, true or false, and for a field beside the messages, such as `model`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "openapi", schema(value_type = Option<String>))]
    pub role: Option<Role>,
    /// The masked text, with a notice wherever it is cut.
    pub text: String,
    /// The spans of `text`, in UTF-8 bytes, that caused the escalation.
    pub flagged: Vec<[usize; 2]>,
}

/// Something that caused the escalation.
pub(crate) enum Flag<'a> {
    Found(&'a Finding),
    /// A span of the text with this index.
    Span(usize, Range<usize>),
}

/// `flags` come in order of importance. `label_of` gives a mask for a value that is private under its member's name.
pub(crate) fn view<'a>(
    decoded: &'a Decoded<'a>,
    request: &'a Request<'a>,
    masks: &BTreeMap<usize, Patch>,
    flags: &[Flag<'a>],
    label_of: impl Fn(&str, &str) -> Option<&'static str>,
) -> ReviewView {
    let paths = flags.iter().filter_map(|flag| match flag {
        Flag::Found(finding) => Some(finding.path.as_str()),
        Flag::Span(..) => None,
    });
    let outline = Outline::new(decoded, request, paths);
    let mut page = Page { request, masks, outline: &outline, chosen: BTreeMap::new(), room: VIEW_BYTES };
    let may_be_cut = !page.choose_flagged(flags);
    page.choose_the_rest();

    let mut view = ReviewView { unread_parts: request.unread().count(), ..ReviewView::default() };
    let unmasked = Patch::default();
    for (position, entry) in outline.entries.iter().enumerate() {
        let whole = page.text(entry);
        let Some(Chosen { path, shown, flagged }) = page.chosen.remove(&position) else {
            view.omitted_bytes += whole.len();
            continue;
        };
        let (role, patch) = match entry.value {
            Value::Text(index) => (request.texts.get(index).and_then(writer), masks.get(&index)),
            Value::Scalar(_) => (None, None),
        };
        let label = entry.member.filter(|_| patch.is_none()).and_then(|member| label_of(member, &whole));
        let excerpt = match label {
            Some(label) => Excerpt { text: format!("[{label}]"), ..Excerpt::default() },
            None => Excerpt::new(&whole, patch.unwrap_or(&unmasked), &shown, &flagged),
        };
        view.omitted_bytes += excerpt.omitted_bytes;
        view.parts.push(ReviewPart { path, role, text: excerpt.text, flagged: excerpt.flagged });
    }
    view.flagged_cut = may_be_cut && view.omitted_bytes > 0;
    view
}

/// The filter reads a field beside the messages as it would a user's text, but no user said it.
fn writer(text: &Text<'_>) -> Option<Role> {
    Some(text.role).filter(|role| *role != Role::User || text.message.is_some() || text.form == Form::Editable)
}

struct Chosen {
    path: String,
    shown: Vec<Range<usize>>,
    flagged: Vec<Range<usize>>,
}

struct Page<'a> {
    request: &'a Request<'a>,
    masks: &'a BTreeMap<usize, Patch>,
    outline: &'a Outline<'a>,
    /// By position in the outline.
    chosen: BTreeMap<usize, Chosen>,
    room: usize,
}

impl<'a> Page<'a> {
    fn text(&self, entry: &Entry<'_>) -> Cow<'a, str> {
        match entry.value {
            Value::Text(index) => self.request.texts.get(index).map_or("", |text| text.value).into(),
            Value::Scalar(json) => json.to_value().to_string().into(),
        }
    }

    fn length(&self, position: usize) -> usize {
        self.outline.entries.get(position).map_or(0, |entry| self.text(entry).len())
    }

    /// Returns whether all of them fit.
    fn choose_flagged(&mut self, flags: &[Flag<'_>]) -> bool {
        let entries = self.outline.entries.iter().enumerate();
        let positions: BTreeMap<usize, usize> = (entries.filter_map(|(position, entry)| match entry.value {
            Value::Text(index) => Some((index, position)),
            Value::Scalar(_) => None,
        }))
        .gather();
        let (mut spans, mut further) = (Vec::new(), Vec::new());
        for flag in flags {
            match flag {
                Flag::Span(text, span) => spans.extend(positions.get(text).map(|at| (*at, span.clone()))),
                Flag::Found(finding) => {
                    let under = self.outline.located.get(finding.path.as_str()).cloned().unwrap_or_default();
                    let is_exact = under.len() == 1 && !finding.in_name && finding.start < finding.end;
                    let mut under = under.take(VIEW_BYTES / PART_BYTES).map(|position| {
                        let length = self.length(position);
                        (
                            position,
                            if is_exact { finding.start.min(length)..finding.end.min(length) } else { 0..length },
                        )
                    });
                    spans.extend(under.next());
                    further.extend(under);
                }
            }
        }
        spans.append(&mut further);

        // Short spans leave their share to the long ones.
        let long = spans.iter().filter(|(_, span)| span.len() > LEAST_BYTES).count();
        let share = (FLAGGED_BYTES / 2 / long.max(1)).max(LEAST_BYTES);
        let mut all_fit = true;
        for (position, span) in spans {
            let context = span.start.saturating_sub(CONTEXT_BYTES)..self.length(position).min(span.end + CONTEXT_BYTES);
            all_fit &= span.len() <= share;
            if self.room > VIEW_BYTES - FLAGGED_BYTES {
                self.show(position, context, share + 2 * CONTEXT_BYTES);
            } else {
                all_fit = false;
            }
            if let Some(chosen) = self.chosen.get_mut(&position) {
                chosen.flagged.push(span);
            }
        }
        all_fit
    }

    /// The latest values first, since they are what the request asks for.
    fn choose_the_rest(&mut self) {
        let positions = 0..self.outline.entries.len();
        let total: usize = positions.clone().map(|position| self.length(position) + PART_BYTES).sum();
        let all_fits = total <= FLAGGED_BYTES;
        if all_fits {
            self.room =
                VIEW_BYTES - self.chosen.values().map(|chosen| chosen.path.len()).sum::<usize>().min(VIEW_BYTES);
        }
        let in_message = |position: &usize| match self.outline.entries.get(*position).map(|entry| entry.value) {
            Some(Value::Text(index)) => {
                self.request.texts.get(index).is_some_and(|text| text.message.is_some() && text.form != Form::Name)
            }
            _ => true,
        };
        let (messages, others): (Vec<_>, Vec<_>) = positions.rev().partition(in_message);
        for position in messages.into_iter().chain(others) {
            if self.room < LEAST_BYTES {
                break;
            }
            self.show(position, 0..self.length(position), if all_fits { self.room } else { self.room / 2 });
        }
    }

    fn show(&mut self, position: usize, range: Range<usize>, bytes: usize) {
        let Self { request, masks, outline, chosen, room } = self;
        let Some(entry) = outline.entries.get(position) else { return };
        let chosen = chosen.entry(position).or_insert_with(|| {
            let path = outline.path(entry, |index| {
                let name = request.texts.get(index).map_or("", |text| text.value);
                masks.get(&index).map_or_else(|| name.into(), |patch| patch.apply(name, 0..name.len()))
            });
            *room = room.saturating_sub(path.len() + PART_BYTES);
            Chosen { path, shown: Vec::new(), flagged: Vec::new() }
        });
        *room = room.saturating_sub(range.len().min(bytes));
        chosen.shown.extend(ends(range, bytes));
    }
}
