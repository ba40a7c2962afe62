//! Patterns with a scanner of their own, for checks that most requests never need.

use safety_stack_scanner::{Escapes, Match, Normalised, Plan, Progress, Scanner};

pub(crate) struct PatternSet {
    scanner: Scanner,
    text: Normalised,
    progress: Progress,
}

impl PatternSet {
    pub(crate) const EVERY_AUDIENCE: u8 = u8::MAX;

    /// Each plan comes with a bit set of the audiences that it is for.
    pub(crate) fn new(plans: impl IntoIterator<Item = (Plan, u8)>) -> Self {
        Self { scanner: Scanner::new(plans), text: Normalised::default(), progress: Progress::default() }
    }

    pub(crate) fn set_audience(&mut self, pattern: usize, audience: u8) {
        self.scanner.set_audience(pattern, audience);
    }

    /// The matches, with spans in `text`.
    pub(crate) fn find(&mut self, text: &str, audience: u8) -> Vec<Match> {
        self.text.reset(Escapes::Literal);
        self.text.push(text);
        self.text.finish();
        self.progress.reset();
        let mut matches = Vec::new();
        self.scanner.advance(&mut self.progress, &self.text, audience, &mut matches);
        matches.iter_mut().for_each(|found| found.span = self.text.original_span(found.span.clone()));
        matches
    }
}
