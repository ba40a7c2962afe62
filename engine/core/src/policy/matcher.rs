//! What a policy finds in a text.

use std::ops::Range;

use safety_stack_filter::{Kind, Rule, Severity};

use crate::constitution::{Norm, Purpose};
use crate::settings::CustomPattern;

#[derive(Clone)]
pub(crate) struct Match<'a> {
    pub by: Matcher<'a>,
    pub span: Range<usize>,
}

#[derive(Clone, Copy)]
pub(crate) enum Matcher<'a> {
    Rule(&'static Rule),
    Custom(&'a CustomPattern),
    Norm(&'a Norm, Purpose),
    /// A sign of the domain of the constitution with this id.
    Trigger(&'a str),
    /// The operator's exception to the rule with this id.
    Exception(&'a str),
    /// Several weak matches together.
    Combined,
}

impl<'a> Matcher<'a> {
    pub(crate) fn id(self) -> &'a str {
        match self {
            Self::Rule(rule) => rule.id,
            Self::Custom(own) => &own.id,
            Self::Norm(norm, _) => &norm.id,
            Self::Trigger(id) | Self::Exception(id) => id,
            Self::Combined => "injection.combined",
        }
    }

    /// Whether its span is just the words that it looks for, and not an estimate.
    pub(crate) fn is_exact(self) -> bool {
        !matches!(self, Self::Combined | Self::Rule(Rule { family: "classifier", .. }))
    }

    /// How much it proves, if it is a shipped rule against attacks.
    pub(crate) fn attack(self) -> Option<Severity> {
        let Self::Rule(rule) = self else { return None };
        matches!(rule.kind, Kind::PromptInjection | Kind::Jailbreak | Kind::Manipulation | Kind::Obfuscation)
            .then_some(rule.severity)
    }
}
