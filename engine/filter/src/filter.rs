//! The public face: patterns in, hits out.

use crate::stream::{Detectors, Purpose, Stream};
use crate::{Role, Rule, disguise::Lexicon, rule::hint_plans, rules, shipped_plans};
use safety_stack_scanner::{Plan, Scanner, SyntaxError, audience};
use std::ops::Range;

/// A pattern from a user or a constitution.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pattern {
    /// In the dialect of `docs/detection.md`.
    pub regex: String,
    /// The texts that it reads. Empty means all.
    pub roles: Vec<Role>,
}

/// What matched.
#[derive(Copy, Clone, Debug, PartialEq, Eq)]
pub enum Source {
    /// A shipped rule.
    Shipped(&'static Rule),
    /// The pattern at this index of those given to [`Filter::new`] or [`Filter::with_plans`].
    Custom(usize),
}

/// A match.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hit {
    /// What matched.
    pub source: Source,
    /// UTF-8 bytes of the original text. Never splits a character or a decoded escape.
    pub span: Range<usize>,
}

/// Why a pattern was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct PatternError {
    /// Which of the patterns given to [`Filter::new`].
    pub index: usize,
    /// What is wrong, for the pattern's author.
    pub message: String,
    /// The bytes of the regex at fault.
    pub span: Range<usize>,
}

/// The shipped rules and a set of further patterns. Keep it: automata are built on first use.
pub struct Filter {
    detectors: Detectors,
    /// Lends its buffers to each `scan`.
    scratch: Stream,
}

impl Filter {
    /// Compiles `custom` beside the shipped rules.
    pub fn new(custom: &[Pattern]) -> Result<Self, PatternError> {
        let plans = custom.iter().enumerate().map(|(index, pattern)| match Plan::new(&pattern.regex) {
            Ok(plan) => Ok((plan, pattern.roles.clone())),
            Err(SyntaxError { message, span }) => Err(PatternError { index, message, span }),
        });
        Ok(Self::with_plans(plans.collect::<Result<Vec<_>, _>>()?))
    }

    /// The same, for patterns that are already checked. Each comes with the texts that it reads, where none means all.
    pub fn with_plans(custom: impl IntoIterator<Item = (Plan, Vec<Role>)>) -> Self {
        let (mut plans, mut purposes) = (Vec::new(), Vec::new());
        for (rule, is_exception, plan) in shipped_plans() {
            plans.push((plan, audience(rules().get(rule).map_or(&[], |rule| rule.roles))));
            purposes.push(if is_exception { Purpose::Excuse(rule) } else { Purpose::Report(rule) });
        }
        for (technique, plan) in hint_plans() {
            plans.push((plan, audience(&[])));
            purposes.push(Purpose::Hint(technique));
        }
        let custom = Vec::from_iter(custom);
        let lexicon = Lexicon::new(custom.iter().map(|(plan, _)| plan.regex()));
        for (index, (plan, roles)) in custom.into_iter().enumerate() {
            plans.push((plan, audience(&roles)));
            purposes.push(Purpose::Report(rules().len() + index));
        }
        Self { detectors: Detectors::new(Scanner::new(plans), purposes, lexicon), scratch: Stream::new(Role::User) }
    }

    /// Each pattern's non-overlapping leftmost-first matches in `text`, sorted by start.
    pub fn scan(&mut self, text: &str, role: Role) -> Vec<Hit> {
        self.scratch.reset(role);
        self.scratch.append(text);
        self.scratch.finish(&mut self.detectors)
    }

    /// Adds `chunk` to `stream`, and returns the hits that are now certain.
    ///
    /// However a text is cut, the hits of every `push` and of [`finish`](Self::finish), in order,
    /// are those of [`scan`](Self::scan). A stream must stay with one filter.
    pub fn push(&mut self, stream: &mut Stream, chunk: &str) -> Vec<Hit> {
        stream.append(chunk);
        stream.advance(&mut self.detectors)
    }

    /// Ends `stream`, and returns its remaining hits.
    pub fn finish(&mut self, mut stream: Stream) -> Vec<Hit> {
        stream.finish(&mut self.detectors)
    }
}
