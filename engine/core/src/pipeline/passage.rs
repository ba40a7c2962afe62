//! One text of an answer, checked as it arrives.
//!
//! Only masks are decided here. At the first sign of anything else, nothing more is released, and the
//! decision on the whole answer settles it. That is why no chunking can change a verdict.

use std::ops::Range;

use safety_stack_filter::Stream;

use super::{influence, sentences};
use crate::edits::{Change, Edit, Masks, Patch};
use crate::policy::{Match, Matcher, Policy, REACH_BYTES, standing};
use crate::request::{Form, Text};
use crate::screening::{Screener, mask};
use crate::settings::{InfluenceScope, Level};
use crate::{Engine, Mode, ModelLayer, Role, Verdict};

/// Windows double from the first size to the last, so that text starts soon and a long answer takes few calls.
const FIRST_WINDOW_BYTES: usize = 64;
const LAST_WINDOW_BYTES: usize = 1024;
/// How much of its line is read again with a sentence, to know whether it is a quotation.
const LINE_BYTES: usize = 1024;

/// What a stream is checked against.
pub(crate) struct Watch<'a> {
    pub(super) engine: &'a Engine,
    pub(super) screener: Screener<'a>,
    scope: Option<InfluenceScope>,
    has_models: bool,
}

impl<'a> Watch<'a> {
    pub(crate) fn new(engine: &'a Engine, policy: &'a Policy, level: Option<Level>) -> Self {
        let settings = &engine.settings;
        let roles = &settings.models.roles;
        Self {
            engine,
            screener: Screener { settings, policy, mode: Mode::Check, level: settings.policy.level(level) },
            scope: influence::scope(engine, None),
            has_models: [ModelLayer::Tier1, ModelLayer::Guardian].iter().any(|layer| engine.target(*layer).is_some())
                && (roles.is_empty() || roles.contains(&Role::Assistant)),
        }
    }
}

pub(crate) struct Passage<'a> {
    pub text: String,
    pub form: Form,
    /// Without one, nothing is released before the decision.
    watch: Option<&'a Watch<'a>>,
    stream: Option<Box<Stream>>,
    /// The filter's way from the text before into this one, with that text's length, until it is past the seam.
    seam: Option<(Box<Stream>, usize)>,
    /// Those that may still bear on text that has not been released.
    matches: Vec<Match<'a>>,
    /// Still to be made, in order.
    masks: Vec<Edit>,
    masked: Vec<Range<usize>>,
    /// Where the first thing starts that only the decision can settle.
    doubt: Option<usize>,
    /// Whether the decision is sure to be a block.
    is_doomed: bool,
    /// How far the text is known not to press the user.
    calm: usize,
    /// How far the models have passed it.
    heard: usize,
    window_bytes: usize,
    released: usize,
}

impl<'a> Passage<'a> {
    /// `lead` is what the reader sees right before it.
    pub(crate) fn new(form: Form, watch: Option<&'a Watch<'a>>, lead: &str) -> Self {
        let seam = watch.filter(|_| !lead.is_empty()).map(|watch| {
            let mut stream = Box::new(Stream::new(Role::Assistant));
            watch.screener.policy.push(&mut stream, lead);
            (stream, lead.len())
        });
        Self {
            seam,
            text: String::new(),
            form,
            watch,
            stream: watch.map(|_| Box::new(Stream::new(Role::Assistant))),
            matches: Vec::new(),
            masks: Vec::new(),
            masked: Vec::new(),
            doubt: None,
            is_doomed: false,
            calm: 0,
            heard: 0,
            window_bytes: FIRST_WINDOW_BYTES,
            released: 0,
        }
    }

    pub(crate) fn push(&mut self, chunk: &str) {
        self.text.push_str(chunk);
        let Some(watch) = self.watch else { return };
        if let Some((mut stream, lead)) = self.seam.take() {
            self.rule_on_seam(watch, &watch.screener.policy.push(&mut stream, chunk), lead);
            self.seam = (stream.settled() < lead).then_some((stream, lead));
        }
        match self.stream.as_mut().map(|stream| watch.screener.policy.push(stream, chunk)) {
            Some(found) => self.rule_on(watch, found),
            None if !chunk.is_empty() => self.hold(),
            None => {}
        }
    }

    pub(crate) fn finish(&mut self) {
        let Some(watch) = self.watch else { return };
        if let Some((stream, lead)) = self.seam.take() {
            self.rule_on_seam(watch, &watch.screener.policy.finish(*stream), lead);
        }
        if let Some(stream) = self.stream.take() {
            self.rule_on(watch, watch.screener.policy.finish(*stream));
        }
    }

    /// Leaves all that has not been released to the decision.
    pub(crate) fn hold(&mut self) {
        self.raise_doubt(self.released);
    }

    pub(crate) fn is_held(&self) -> bool {
        self.doubt.is_some()
    }

    pub(crate) fn is_all_released(&self) -> bool {
        self.doubt.is_none() && self.released == self.text.len()
    }

    pub(crate) fn is_doomed(&self) -> bool {
        self.is_doomed
    }

    /// Where the next window ends that models must pass. With `with_tail`, the last one need not be full.
    pub(crate) fn next_window(&self, with_tail: bool) -> Option<usize> {
        self.watch.filter(|watch| watch.has_models && !self.is_doomed && self.heard < self.text.len())?;
        let full = sentences::next_end(&self.text, self.heard + self.window_bytes);
        let mut end = full.or(with_tail.then_some(self.text.len()))?;
        // Half a private key would not be masked for a remote model.
        self.matches.iter().for_each(|Match { span, .. }| end = if span.start < end { end.max(span.end) } else { end });
        (end <= self.certain()).then_some(end)
    }

    /// The models have judged the text up to `end`.
    pub(crate) fn hear(&mut self, end: usize, verdict: Verdict) {
        if verdict == Verdict::Allow {
            (self.heard, self.window_bytes) = (end, LAST_WINDOW_BYTES.min(2 * self.window_bytes));
        } else {
            self.raise_doubt(self.heard);
            self.is_doomed |= verdict == Verdict::Block;
        }
    }

    /// The text that has become safe, masked. With `is_last`, the decision will be taken before any of it is sent.
    pub(crate) fn release(&mut self, masks: &mut Masks, is_last: bool) -> String {
        let Some(watch) = self.watch else { return String::new() };
        let mut end = self.certain();
        end = if watch.has_models && !is_last { end.min(self.heard) } else { end };
        end = if self.scope().is_some() { end.min(self.calm) } else { end };
        self.masks
            .iter()
            .rev()
            .for_each(|Edit { span, .. }| end = if span.end > end { end.min(span.start) } else { end });
        if end <= self.released {
            return String::new();
        }
        let ready: Vec<_> = self.masks.extract_if(.., |mask| mask.span.start < end).collect();
        let patch = Patch::new(&self.text, ready, masks);
        self.masked.extend(patch.replacements().iter().map(|(span, _)| span.clone()));
        self.matches.retain(|found| found.span.end + REACH_BYTES > end);
        patch.apply(&self.text, std::mem::replace(&mut self.released, end)..end)
    }

    /// Whether an edit of the decision falls in text that was released without it.
    pub(crate) fn is_past(&self, edit: &Edit) -> bool {
        let next = self.masked.get(self.masked.partition_point(|span| span.end < edit.span.end));
        let is_made = matches!(edit.change, Change::Mask(_)) && next.is_some_and(|span| span.start <= edit.span.start);
        edit.span.start < self.released && !is_made
    }

    /// All that has not been released, with the decision's edits.
    pub(crate) fn rest(&mut self, mut edits: Vec<Edit>, masks: &mut Masks) -> String {
        edits.retain(|edit| edit.span.start >= self.released);
        let from = std::mem::replace(&mut self.released, self.text.len());
        Patch::new(&self.text, edits, masks).apply(&self.text, from..self.text.len())
    }

    /// How far the filter has found all there is, and nothing but masks.
    fn certain(&self) -> usize {
        let settled = self.stream.as_ref().map_or(self.text.len(), |stream| stream.settled());
        if self.seam.is_some() { 0 } else { self.doubt.map_or(settled, |doubt| doubt.min(settled)) }
    }

    fn scope(&self) -> Option<InfluenceScope> {
        self.watch?.scope.filter(|_| self.form == Form::Editable)
    }

    fn raise_doubt(&mut self, at: usize) {
        self.doubt = Some(self.doubt.map_or(at, |doubt| doubt.min(at)));
    }

    fn rule_on_seam(&mut self, watch: &Watch<'a>, found: &[Match<'a>], lead: usize) {
        let mut across = found.iter().filter(|found| found.span.start < lead && lead < found.span.end);
        let text = Text::of_answer(self.form);
        if across.any(|found| found.by.is_exact() && watch.screener.rule_on(found.by, &text, None).is_some()) {
            self.hold();
        }
    }

    fn rule_on(&mut self, watch: &Watch<'a>, found: Vec<Match<'a>>) {
        if let Some(first) = found.first().map(|found| found.span.start).filter(|_| watch.engine.settings.enabled) {
            // Nothing past a doubt is released, so what is found there would only pile up.
            let doubt = self.doubt.unwrap_or(usize::MAX);
            self.matches
                .retain(|Match { span, .. }| watch.has_models && span.start < doubt || span.end + REACH_BYTES > first);
            self.matches.extend(found);
            let mut matches = self.matches.clone();
            standing(&mut matches);
            for found in matches.iter().filter(|found| found.span.start >= first || !found.by.is_exact()) {
                let ruling = watch.screener.rule_on(found.by, &Text::of_answer(self.form), None);
                let is_weighed = matches!(found.by, Matcher::Norm(..));
                match ruling.map(|ruling| ruling.verdict) {
                    None => {}
                    Some(Verdict::Allow) if !is_weighed => {}
                    Some(Verdict::Modify) if !is_weighed => {
                        self.masks.extend((found.span.start < doubt).then(|| mask(found, 0)))
                    }
                    Some(verdict) => {
                        self.raise_doubt(found.span.start);
                        self.is_doomed |= verdict == Verdict::Block && !is_weighed;
                    }
                }
            }
        }
        self.look_for_pressure(watch);
    }

    fn look_for_pressure(&mut self, watch: &Watch<'_>) {
        let Some(scope) = self.scope() else { return };
        while self.calm < self.doubt.unwrap_or(self.text.len()) {
            let last = self.stream.is_none().then_some(self.text.len());
            let Some(end) = sentences::next_end(&self.text, self.calm).or(last) else { return };
            let from = self.text.floor_char_boundary(self.calm.saturating_sub(LINE_BYTES));
            let line = self.text.get(from..end).unwrap_or_default().rsplit('\n').next().unwrap_or_default();
            if !watch.engine.softener().is_ok_and(|mut softener| softener.rewrites(line, scope).is_empty()) {
                return self.raise_doubt(self.calm);
            }
            self.calm = end;
        }
    }
}
