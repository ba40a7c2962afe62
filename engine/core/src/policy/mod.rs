//! A set of constitutions and the operator's patterns, compiled into one filter.

mod composition;
mod evidence;
mod exceptions;
mod matcher;
mod members;
mod names;
mod tool_calls;

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use safety_stack_filter::{Filter, Hit, Source, Stream};
use safety_stack_scanner::Plan;
use safety_stack_scanner::order;

pub(crate) use evidence::REACH_BYTES;
pub(crate) use matcher::{Match, Matcher};
pub(crate) use members::{Member, Side, Sponsor, settle, share_a_subject};
pub(crate) use names::check_constitution_names;

use crate::constitution::{Norm, Purpose};
use crate::digest::sha256;
use crate::gather::Gather;
use crate::request::ToolCall;
use crate::settings::{CustomPattern, PolicySettings};
use crate::signal::Signal;
use crate::{Role, SetupError};
use composition::{Composed, compose};
use tool_calls::ArgumentPatterns;

pub(crate) struct Policy {
    /// The floor first.
    pub members: Vec<Member>,
    pub digest: String,
    /// Each member's, by its id.
    pub digests: Rc<BTreeMap<String, String>>,
    /// The same policy with its shadows enforced, if it has any.
    pub trial: Option<Box<Policy>>,
    composed: Composed,
    /// The operator's patterns, with their ids as decisions show them.
    custom: Vec<CustomPattern>,
    /// The rule that each of the operator's exceptions is for.
    excepted: Vec<String>,
    /// What each of the filter's extra patterns belongs to.
    owners: Vec<Owner>,
    filter: RefCell<Filter>,
    /// Built for the first tool call that a norm may describe.
    argument_patterns: OnceCell<RefCell<ArgumentPatterns>>,
}

#[derive(Clone, Copy)]
enum Owner {
    Custom(usize),
    Exception(usize),
    Trigger(usize),
    Norm((usize, usize), Purpose),
}

impl Policy {
    pub(crate) fn new(members: &[Member], settings: &PolicySettings) -> Result<Self, SetupError> {
        let is_enforced =
            |norm: &Norm| !norm.is_shadow && !settings.shadow.iter().any(|id| id.eq_ignore_ascii_case(&norm.id));
        let enforced = members.iter().filter(|member| !member.is_shadow).cloned().collect();
        let mut policy = Self::compile(enforced, settings, is_enforced)?;
        if members.iter().any(|member| member.is_shadow || !member.constitution.norms.iter().all(is_enforced)) {
            policy.trial = Some(Box::new(Self::compile(members.to_vec(), settings, |_| true)?));
        }
        Ok(policy)
    }

    fn compile(
        members: Vec<Member>,
        settings: &PolicySettings,
        counts: impl Fn(&Norm) -> bool,
    ) -> Result<Self, SetupError> {
        let named = |own: &CustomPattern| CustomPattern {
            id: format!("custom.{}", own.id.to_ascii_lowercase()),
            ..own.clone()
        };
        let custom: Vec<_> = settings.patterns.iter().map(named).collect();
        let plan = |origin: &str, regex: &str| {
            Plan::new(regex)
                .map_err(|error| SetupError(format!("{origin}: the pattern `{regex}` cannot be used: {error}")))
        };
        let mut patterns = Vec::new();
        for (index, own) in custom.iter().enumerate() {
            patterns.push((Owner::Custom(index), (plan(&own.id, &own.pattern)?, own.roles.clone())));
        }
        for (index, exception) in settings.exceptions.iter().enumerate() {
            patterns
                .push((Owner::Exception(index), (plan("`exceptions`", &exception.pattern)?, exception.roles.clone())));
        }
        for (index, member) in members.iter().enumerate() {
            patterns.extend(
                member.constitution.triggers.iter().map(|plan| (Owner::Trigger(index), (plan.clone(), Vec::new()))),
            );
        }
        let composed = compose(&members, counts);
        for (at, norm) in composed.norms.iter().filter_map(|&at| Some((at, norm_at(&members, at)?))) {
            for pattern in &norm.patterns {
                patterns.push((Owner::Norm(at, pattern.purpose), (pattern.regex.clone(), norm.pattern_roles.clone())));
            }
        }
        let (owners, plans): (_, Vec<_>) = patterns.into_iter().unzip();
        Ok(Self {
            digest: sha256(&members.iter().map(|member| member.constitution.digest.as_bytes()).collect::<Vec<_>>()),
            digests: Rc::new(
                members
                    .iter()
                    .map(|member| (member.constitution.id.clone(), member.constitution.digest.clone()))
                    .gather(),
            ),
            members,
            trial: None,
            composed,
            custom,
            excepted: settings.exceptions.iter().map(|exception| exception.rule.to_ascii_lowercase()).collect(),
            owners,
            filter: RefCell::new(Filter::with_plans(plans)),
            argument_patterns: OnceCell::new(),
        })
    }

    /// The norms in force, permissions among them.
    pub(crate) fn norms(&self) -> impl Iterator<Item = &Norm> {
        self.composed.norms.iter().filter_map(|&at| norm_at(&self.members, at))
    }

    /// Conflicts that hold for every request.
    pub(crate) fn conflicts(&self) -> &[Signal] {
        &self.composed.conflicts
    }

    /// Which norm took which one's place.
    pub(crate) fn notes(&self) -> &[String] {
        &self.composed.notes
    }

    /// The norms whose `tool_call` describes `call`.
    pub(crate) fn norms_on(&self, call: &ToolCall<'_>, max_depth: u8) -> Vec<&Norm> {
        let norms = Vec::from_iter(self.norms().filter(|norm| tool_calls::is_for_tool(norm, call)));
        if norms.is_empty() {
            return norms;
        }
        let patterns = self.argument_patterns.get_or_init(|| RefCell::new(ArgumentPatterns::new(self.norms())));
        tool_calls::describing(norms, call, &mut patterns.borrow_mut(), max_depth)
    }

    /// Everything that matches, less what exceptions cancel.
    pub(crate) fn scan(&self, text: &str, role: Role) -> Vec<Match<'_>> {
        let mut matches = self.matches(text, role);
        if let Some(rest) = exceptions::blanked(text, &matches) {
            matches.retain(|found| found.by.is_exact());
            matches.extend(self.matches(&rest, role).into_iter().filter(|found| !found.by.is_exact()));
            order::sort_by_key(&mut matches, |found| found.span.start);
        }
        standing(&mut matches);
        // A pattern's span says more than an estimate's, so it is listed first.
        order::sort_by_key(&mut matches, |found| !found.by.is_exact());
        matches
    }

    fn matches(&self, text: &str, role: Role) -> Vec<Match<'_>> {
        self.owned(self.filter.borrow_mut().scan(text, role))
    }

    /// The matches that `chunk` makes certain, before [`standing`] has ruled on them.
    pub(crate) fn push(&self, stream: &mut Stream, chunk: &str) -> Vec<Match<'_>> {
        self.owned(self.filter.borrow_mut().push(stream, chunk))
    }

    pub(crate) fn finish(&self, stream: Stream) -> Vec<Match<'_>> {
        self.owned(self.filter.borrow_mut().finish(stream))
    }

    fn owned(&self, hits: Vec<Hit>) -> Vec<Match<'_>> {
        hits.into_iter().filter_map(|hit| Some(Match { by: self.matcher(hit.source)?, span: hit.span })).collect()
    }

    fn matcher(&self, source: Source) -> Option<Matcher<'_>> {
        Some(match source {
            Source::Shipped(rule) => Matcher::Rule(rule),
            Source::Custom(index) => match *self.owners.get(index)? {
                Owner::Custom(index) => Matcher::Custom(self.custom.get(index)?),
                Owner::Exception(index) => Matcher::Exception(self.excepted.get(index)?),
                Owner::Trigger(index) => Matcher::Trigger(&self.members.get(index)?.constitution.id),
                Owner::Norm(at, purpose) => Matcher::Norm(norm_at(&self.members, at)?, purpose),
            },
        })
    }
}

/// Drops the matches that exceptions cancel, and adds one for weak signs that stand together.
pub(crate) fn standing(matches: &mut Vec<Match<'_>>) {
    exceptions::apply(matches);
    evidence::combine(matches);
}

fn norm_at(members: &[Member], (member, index): (usize, usize)) -> Option<&Norm> {
    members.get(member)?.constitution.norms.get(index)
}
