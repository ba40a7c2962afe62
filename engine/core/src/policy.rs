//! A set of constitutions and the operator's patterns, compiled into one filter.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use safety_stack_filter::{Filter, Pattern, Rule, Source};

use crate::constitution::{Constitution, Norm, Purpose};
use crate::digest::sha256;
use crate::settings::CustomPattern;
use crate::{Role, SetupError};

pub(crate) struct Policy {
    pub constitutions: Vec<Rc<Constitution>>,
    pub digest: String,
    custom: Vec<CustomPattern>,
    /// What each of the filter's extra patterns belongs to.
    owners: Vec<Owner>,
    filter: RefCell<Filter>,
}

#[derive(Clone, Copy)]
enum Owner {
    Custom(usize),
    Norm { constitution: usize, norm: usize, purpose: Purpose },
}

pub(crate) struct Match<'a> {
    pub by: Matcher<'a>,
    pub span: Range<usize>,
}

#[derive(Clone, Copy)]
pub(crate) enum Matcher<'a> {
    Rule(&'static Rule),
    Custom(&'a CustomPattern),
    Norm(&'a Norm, Purpose),
}

impl<'a> Matcher<'a> {
    pub(crate) fn id(self) -> &'a str {
        match self {
            Self::Rule(rule) => rule.id,
            Self::Custom(own) => &own.id,
            Self::Norm(norm, _) => &norm.id,
        }
    }
}

impl Policy {
    pub(crate) fn new(constitutions: Vec<Rc<Constitution>>, custom: &[CustomPattern]) -> Result<Self, SetupError> {
        let (mut patterns, mut owners, mut origins) = (Vec::new(), Vec::new(), Vec::new());
        for (index, own) in custom.iter().enumerate() {
            patterns.push(Pattern { regex: own.pattern.clone(), roles: own.roles.clone() });
            owners.push(Owner::Custom(index));
            origins.push(own.id.as_str());
        }
        for (constitution, active) in constitutions.iter().enumerate() {
            for (index, norm) in active.norms.iter().enumerate() {
                for pattern in &norm.patterns {
                    patterns.push(Pattern { regex: pattern.regex.clone(), roles: norm.pattern_roles.clone() });
                    owners.push(Owner::Norm { constitution, norm: index, purpose: pattern.purpose });
                    origins.push(&pattern.origin);
                }
            }
        }
        let filter = Filter::new(&patterns).map_err(|error| {
            let origin = origins.get(error.index).copied().unwrap_or_default();
            let regex = patterns.get(error.index).map(|pattern| pattern.regex.as_str()).unwrap_or_default();
            SetupError(format!("{origin}: the pattern `{regex}` cannot be used: {}", error.message))
        })?;
        let digest = sha256(&constitutions.iter().map(|active| active.digest.as_bytes()).collect::<Vec<_>>());
        Ok(Self { constitutions, digest, custom: custom.to_vec(), owners, filter: RefCell::new(filter) })
    }

    pub(crate) fn norms(&self) -> impl Iterator<Item = &Norm> {
        self.constitutions.iter().flat_map(|constitution| &constitution.norms)
    }

    /// Everything that matches, in order, less what a norm's exceptions cancel.
    pub(crate) fn scan(&self, text: &str, role: Role) -> Vec<Match<'_>> {
        let hits = self.filter.borrow_mut().scan(text, role);
        let matches = hits.into_iter().filter_map(|hit| Some(Match { by: self.matcher(hit.source)?, span: hit.span }));
        let (exceptions, mut matches): (Vec<_>, Vec<_>) =
            matches.partition(|found| matches!(found.by, Matcher::Norm(_, Purpose::Exception)));
        if !exceptions.is_empty() {
            let excepted = Excepted::new(&exceptions);
            matches.retain(|found| !excepted.covers(found));
        }
        matches
    }

    fn matcher(&self, source: Source) -> Option<Matcher<'_>> {
        Some(match source {
            Source::Shipped(rule) => Matcher::Rule(rule),
            Source::Custom(index) => match *self.owners.get(index)? {
                Owner::Custom(index) => Matcher::Custom(self.custom.get(index)?),
                Owner::Norm { constitution, norm, purpose } => {
                    Matcher::Norm(self.constitutions.get(constitution)?.norms.get(norm)?, purpose)
                }
            },
        })
    }
}

/// For each norm, the starts of its exceptions in order, each with the furthest end so far.
struct Excepted<'a>(std::collections::BTreeMap<&'a str, Vec<(usize, usize)>>);

impl<'a> Excepted<'a> {
    fn new(exceptions: &[Match<'a>]) -> Self {
        let mut by_norm = std::collections::BTreeMap::<_, Vec<(usize, usize)>>::new();
        for exception in exceptions {
            if let Matcher::Norm(norm, _) = exception.by {
                let spans = by_norm.entry(norm.id.as_str()).or_default();
                let furthest = spans.last().map_or(0, |(_, end)| *end);
                spans.push((exception.span.start, exception.span.end.max(furthest)));
            }
        }
        Self(by_norm)
    }

    fn covers(&self, found: &Match<'_>) -> bool {
        let Matcher::Norm(norm, _) = found.by else { return false };
        let spans = self.0.get(norm.id.as_str()).map(Vec::as_slice).unwrap_or_default();
        let (before_its_end, _) = spans.split_at(spans.partition_point(|(start, _)| *start < found.span.end));
        before_its_end.last().is_some_and(|(_, end)| *end > found.span.start)
    }
}
