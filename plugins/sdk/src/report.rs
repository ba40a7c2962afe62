//! Conveniences for reading a request and writing a report.

use std::ops::Range;

use crate::{Denial, Passage, Report, Request, Role, Span, Transform, Verdict};

impl Request {
    /// A conversation at level 3, for tests.
    pub fn of(messages: &[(Role, &str)]) -> Self {
        let after_answer =
            messages.iter().rposition(|(role, _)| *role == Role::Assistant).map_or(0, |answer| answer + 1);
        let passage = |(index, &(role, text)): (usize, &(Role, &str))| Passage {
            path: format!("/messages/{index}/content"),
            role,
            text: text.into(),
            message: Some(index as u32),
            is_latest: index >= after_answer.min(messages.len() - 1),
            is_editable: true,
        };
        Self {
            passages: messages.iter().enumerate().map(passage).collect(),
            persona: None,
            adherence_level: 3.0,
            scopes: Vec::new(),
        }
    }

    /// The texts from `role`, each with its index.
    pub fn from_role(&self, role: Role) -> impl DoubleEndedIterator<Item = (usize, &Passage)> {
        self.passages.iter().enumerate().filter(move |(_, passage)| passage.role == role)
    }

    /// Those of them that are still to be acted on.
    pub fn latest(&self, role: Role) -> impl Iterator<Item = (usize, &Passage)> {
        self.from_role(role).filter(|(_, passage)| passage.is_latest)
    }

    /// Whether the user or the assistant has said anything that is still to be acted on. A turn of tools alone has not.
    pub fn has_new_speech(&self) -> bool {
        self.latest(Role::User).chain(self.latest(Role::Assistant)).next().is_some()
    }
}

impl Report {
    /// `reason` goes into the audit log, so it must not quote the request.
    pub fn new(verdict: Verdict, code: &str, reason: impl Into<String>) -> Self {
        Self {
            verdict,
            code: code.into(),
            reason: reason.into(),
            guidance: None,
            spans: Vec::new(),
            transforms: Vec::new(),
        }
    }

    /// Points at bytes of the passage at an index.
    #[must_use]
    pub fn at(mut self, passage: usize, bytes: Range<usize>) -> Self {
        self.spans.push(span(passage, bytes));
        self
    }

    /// Replaces bytes of the passage at an index.
    #[must_use]
    pub fn replacing(mut self, passage: usize, bytes: Range<usize>, replacement: impl Into<String>) -> Self {
        self.transforms.push(Transform { span: span(passage, bytes), replacement: replacement.into() });
        self
    }

    /// Gives the end user these words if the request stops.
    #[must_use]
    pub fn with_guidance(self, guidance: impl Into<String>) -> Self {
        Self { guidance: Some(guidance.into()), ..self }
    }
}

fn span(passage: usize, bytes: Range<usize>) -> Span {
    Span { passage: passage as u32, start: bytes.start as u32, end: bytes.end as u32 }
}

impl From<Denial> for String {
    fn from(denial: Denial) -> Self {
        match denial {
            Denial::Unavailable => "a capability that it needs is not available".into(),
            Denial::Refused(reason) => reason,
        }
    }
}
