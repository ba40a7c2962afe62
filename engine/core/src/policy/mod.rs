//! A set of constitutions and the operator's patterns, compiled into one filter.

mod evidence;
mod exceptions;

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use safety_stack_filter::{Filter, Pattern, Rule, Source};

use crate::constitution::{Constitution, Norm, Purpose};
use crate::digest::sha256;
use crate::settings::{CustomPattern, PolicySettings};
use crate::{Role, SetupError};

pub(crate) struct Policy {
    pub constitutions: Vec<Rc<Constitution>>,
    pub digest: String,
    /// The operator's patterns, with their ids as decisions show them.
    custom: Vec<CustomPattern>,
    /// The rule that each of the operator's exceptions is for.
    excepted: Vec<String>,
    /// What each of the filter's extra patterns belongs to.
    owners: Vec<Owner>,
    filter: RefCell<Filter>,
}

#[derive(Clone, Copy)]
enum Owner {
    Custom(usize),
    Exception(usize),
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
            Self::Exception(rule) => rule,
            Self::Combined => "injection.combined",
        }
    }

    /// Whether its span is just the words that it looks for, and not an estimate.
    pub(crate) fn is_exact(self) -> bool {
        !matches!(self, Self::Combined | Self::Rule(Rule { family: "classifier", .. }))
    }
}

impl Policy {
    pub(crate) fn new(constitutions: Vec<Rc<Constitution>>, settings: &PolicySettings) -> Result<Self, SetupError> {
        let named = |own: &CustomPattern| CustomPattern {
            id: format!("custom.{}", own.id.to_ascii_lowercase()),
            ..own.clone()
        };
        let custom: Vec<_> = settings.patterns.iter().map(named).collect();
        let (mut patterns, mut owners, mut origins) = (Vec::new(), Vec::new(), Vec::new());
        for (index, own) in custom.iter().enumerate() {
            patterns.push(Pattern { regex: own.pattern.clone(), roles: own.roles.clone() });
            owners.push(Owner::Custom(index));
            origins.push(own.id.as_str());
        }
        for (index, exception) in settings.exceptions.iter().enumerate() {
            patterns.push(Pattern { regex: exception.pattern.clone(), roles: exception.roles.clone() });
            owners.push(Owner::Exception(index));
            origins.push("`exceptions`");
        }
        for (constitution, active) in constitutions.iter().enumerate() {
            for (index, norm) in active.norms.iter().enumerate() {
                for pattern in &norm.patterns {
                    patterns.push(Pattern { regex: pattern.regex.regex().into(), roles: norm.pattern_roles.clone() });
                    owners.push(Owner::Norm { constitution, norm: index, purpose: pattern.purpose });
                    origins.push(&norm.id);
                }
            }
        }
        let filter = Filter::new(&patterns).map_err(|error| {
            let origin = origins.get(error.index).copied().unwrap_or_default();
            let regex = patterns.get(error.index).map(|pattern| pattern.regex.as_str()).unwrap_or_default();
            SetupError(format!("{origin}: the pattern `{regex}` cannot be used: {}", error.message))
        })?;
        let digest = sha256(&constitutions.iter().map(|active| active.digest.as_bytes()).collect::<Vec<_>>());
        let excepted = settings.exceptions.iter().map(|exception| exception.rule.to_ascii_lowercase()).collect();
        Ok(Self { constitutions, digest, custom, excepted, owners, filter: RefCell::new(filter) })
    }

    pub(crate) fn norms(&self) -> impl Iterator<Item = &Norm> {
        self.constitutions.iter().flat_map(|constitution| &constitution.norms)
    }

    /// Everything that matches, less what exceptions cancel.
    pub(crate) fn scan(&self, text: &str, role: Role) -> Vec<Match<'_>> {
        let hits = self.filter.borrow_mut().scan(text, role);
        let mut matches =
            hits.into_iter().filter_map(|hit| Some(Match { by: self.matcher(hit.source)?, span: hit.span })).collect();
        exceptions::apply(&mut matches);
        evidence::combine(&mut matches);
        // A decision leads with its first reason, and a pattern's says more than an estimate's.
        matches.sort_by_key(|found| !found.by.is_exact());
        matches
    }

    fn matcher(&self, source: Source) -> Option<Matcher<'_>> {
        Some(match source {
            Source::Shipped(rule) => Matcher::Rule(rule),
            Source::Custom(index) => match *self.owners.get(index)? {
                Owner::Custom(index) => Matcher::Custom(self.custom.get(index)?),
                Owner::Exception(index) => Matcher::Exception(self.excepted.get(index)?),
                Owner::Norm { constitution, norm, purpose } => {
                    Matcher::Norm(self.constitutions.get(constitution)?.norms.get(norm)?, purpose)
                }
            },
        })
    }
}
