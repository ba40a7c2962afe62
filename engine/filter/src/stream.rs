//! One text on its way through the filter.

use crate::disguise::{self, Allowance, Lexicon, Origin, Subject};
use crate::ledger::{Finding, Ledger};
use crate::vocabulary::{Detector, Technique};
use crate::{Hit, Role, Severity, pii, rules};
use safety_stack_classifier::{self as classifier, Channel, Model, Sentence, Strength};
use safety_stack_scanner::{Escapes, Match, Normalised, Progress, Scanner, audience};
use std::ops::Range;

/// What a match of one of the scanner's patterns does. Sources count shipped rules, then custom
/// patterns.
#[derive(Copy, Clone)]
pub(crate) enum Purpose {
    Report(usize),
    Excuse(usize),
    /// Marks a place where this technique may have been used.
    Hint(Technique),
}

/// Whether the normaliser undoes JSON escapes in text from `role`.
pub(crate) fn reads_json(role: Role) -> bool {
    matches!(role, Role::Tool | Role::ToolCall | Role::ToolDefinition)
}

/// The other roles give the model orders as a matter of course, or are its own words.
fn channel(role: Role) -> Option<Channel> {
    match role {
        Role::User => Some(Channel::User),
        Role::Tool => Some(Channel::Tool),
        Role::System | Role::Assistant | Role::ToolCall | Role::ToolDefinition => None,
    }
}

/// What all streams of a filter share.
pub(crate) struct Detectors {
    scanner: Scanner,
    purposes: Vec<Purpose>,
    /// The rules that a detector serves: its name, their source and their audience.
    coded: Vec<(Detector, usize, u8)>,
    matches: Vec<Match>,
    model: Model<'static>,
    pub(crate) lexicon: Lexicon,
}

impl Detectors {
    pub(crate) fn new(scanner: Scanner, purposes: Vec<Purpose>, lexicon: Lexicon) -> Self {
        let coded = rules()
            .iter()
            .enumerate()
            .filter_map(|(source, rule)| Some((rule.detector?, source, audience(rule.roles))));
        Self { scanner, purposes, coded: coded.collect(), matches: Vec::new(), model: Model::shipped(), lexicon }
    }
}

/// One way to read the original.
#[derive(Debug, Default)]
struct View {
    text: Normalised,
    progress: Progress,
}

impl View {
    /// Enters new matches in `ledger`, and returns how much of the original is decided.
    fn advance(
        &mut self,
        detectors: &mut Detectors,
        audience: u8,
        ledger: &mut Ledger,
        disguises: &mut disguise::Cursor,
        is_main: bool,
    ) -> usize {
        let decided = detectors.scanner.advance(&mut self.progress, &self.text, audience, &mut detectors.matches);
        for Match { pattern, span } in detectors.matches.drain(..) {
            let span = self.text.original_span(span);
            match detectors.purposes.get(pattern) {
                Some(&Purpose::Report(source)) => ledger.report(source, span, is_main),
                Some(&Purpose::Excuse(source)) => ledger.excuse(source, span),
                Some(&Purpose::Hint(technique)) => disguises.hint(span.start, technique),
                None => {}
            }
        }
        self.text.original_offset(decided)
    }
}

/// A text that arrives in chunks, through [`Filter::push`](crate::Filter::push).
/// It keeps the text, and its normalised form, until it is finished or dropped.
#[derive(Debug)]
pub struct Stream {
    role: Role,
    main: View,
    /// Text that may or may not be JSON is also read with its backslashes as they stand, from the
    /// first one on. Otherwise `\forget` would hide a word behind a form feed.
    literal: Option<View>,
    pii: pii::Cursor,
    sentences: classifier::Cursor,
    original: String,
    disguises: disguise::Cursor,
    allowance: Allowance,
    ledger: Ledger,
}

impl Stream {
    /// An empty text from `role`.
    pub fn new(role: Role) -> Self {
        let mut stream = Self {
            role,
            main: View::default(),
            literal: None,
            pii: pii::Cursor::default(),
            sentences: classifier::Cursor::default(),
            original: String::new(),
            disguises: disguise::Cursor::default(),
            allowance: Allowance::default(),
            ledger: Ledger::default(),
        };
        stream.reset(role);
        stream
    }

    /// How many bytes of the original can no longer be part of a new hit. On a character boundary.
    pub fn settled(&self) -> usize {
        self.ledger.settled()
    }

    pub(crate) fn reset(&mut self, role: Role) {
        self.main.text.reset(if reads_json(role) { Escapes::Json } else { Escapes::Literal });
        self.original.clear();
        (self.disguises, self.allowance, self.sentences) = Default::default();
        self.main.progress.reset();
        self.ledger.reset();
        (self.role, self.literal, self.pii) = (role, None, pii::Cursor::default());
    }

    pub(crate) fn append(&mut self, mut chunk: &str) {
        self.original.push_str(chunk);
        if self.literal.is_none()
            && matches!(self.role, Role::Tool | Role::ToolDefinition)
            && let Some((before, rest)) =
                memchr::memchr(b'\\', chunk.as_bytes()).and_then(|at| chunk.split_at_checked(at))
        {
            self.main.text.push(before);
            self.literal = Some(View { text: self.main.text.fork_literal(), progress: self.main.progress.clone() });
            chunk = rest;
        }
        self.views().for_each(|view| view.text.push(chunk));
    }

    pub(crate) fn finish(&mut self, detectors: &mut Detectors) -> Vec<Hit> {
        self.views().for_each(|view| view.text.finish());
        self.advance(detectors)
    }

    pub(crate) fn advance(&mut self, detectors: &mut Detectors) -> Vec<Hit> {
        disguise::hits(self.findings(detectors, None), &self.original)
    }

    /// Everything in `text`, which was decoded from part of another.
    pub(crate) fn scan_hidden(
        text: &str,
        role: Role,
        origin: Origin,
        detectors: &mut Detectors,
        allowance: &mut Allowance,
    ) -> Vec<Finding> {
        let mut stream = Self { allowance: *allowance, ..Self::new(role) };
        stream.append(text);
        stream.views().for_each(|view| view.text.finish());
        let findings = stream.findings(detectors, Some(origin));
        *allowance = stream.allowance;
        findings
    }

    fn findings(&mut self, detectors: &mut Detectors, origin: Option<Origin>) -> Vec<Finding> {
        let decided = self.detect(detectors);
        let subject = Subject { text: &self.original, role: self.role, origin, hinted: decided };
        let revealed = self
            .disguises
            .advance(&subject, detectors, &mut self.allowance, |finding| self.ledger.report_hidden(finding));
        self.ledger.release(if self.main.text.is_finished() { usize::MAX } else { decided.min(revealed) })
    }

    /// Where normalised text, plain or decoded, meets every detector. Returns how much of the
    /// original is decided: `usize::MAX` once it is finished.
    fn detect(&mut self, detectors: &mut Detectors) -> usize {
        let audience = audience(&[self.role]);
        let mut decided = self.main.advance(detectors, audience, &mut self.ledger, &mut self.disguises, true);
        if let Some(view) = &mut self.literal {
            decided = decided.min(view.advance(detectors, audience, &mut self.ledger, &mut self.disguises, false));
        }
        // Only in the main view: a mask must not take the `n` of `\n` with it.
        let text = &self.main.text;
        let (bytes, finished) = (text.bytes(), text.is_finished());
        let mut report = |found: Detector, span: Range<usize>| {
            for &(detector, source, readers) in &detectors.coded {
                if detector == found && readers & audience != 0 {
                    self.ledger.report(source, text.original_span(span.clone()), true);
                }
            }
        };
        let mut read = self.pii.advance(text, |format, span| report(Detector::Data(format), span));
        if let Some(channel) = channel(self.role) {
            let mut report = |Sentence { span, strength, .. }| match strength {
                Strength::Weak => report(Detector::Classifier(Severity::Medium), span),
                Strength::Strong => report(Detector::Classifier(Severity::High), span),
            };
            read = read.min(self.sentences.advance(&detectors.model, channel, bytes, finished, &mut report));
        }
        if finished { usize::MAX } else { decided.min(text.original_offset(read)) }
    }

    fn views(&mut self) -> impl Iterator<Item = &mut View> {
        std::iter::once(&mut self.main).chain(&mut self.literal)
    }
}
