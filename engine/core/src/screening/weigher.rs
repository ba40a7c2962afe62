//! Rules on a norm that is found broken, given this request's weights and what other constitutions permit.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use safety_stack_filter::Severity;
use safety_stack_scanner::order;

use crate::constitution::rounded;
use crate::constitution::{Judge, Norm, Purpose};
use crate::gather::Gather;
use crate::policy::{Match, Matcher, Member, Policy, Side, Sponsor, settle, share_a_subject};
use crate::request::Request;
use crate::settings::{Level, PolicySettings};
use crate::signal::Signal;
use crate::{Layer, ReasonCode, Verdict, Wefa, Weighing};

const IN_DOMAIN: f64 = 1.5;
const OUT_OF_DOMAIN: f64 = 0.5;
const RISK_OF_A_TOOL_CALL: f64 = 0.25;
const RISK_OF_A_WARNING_SIGN: f64 = 0.5;

/// Where a norm applies.
#[derive(Clone)]
pub(crate) enum Spot {
    /// A span of the text at this index.
    Text(usize, Range<usize>),
    /// The pending tool call at this index.
    Call(usize),
    /// The request as a whole, with a model's probability.
    Whole(Layer, f64),
}

/// The matches in the request's texts, and the norms on its pending calls, each with its index.
pub(crate) struct Found<'a> {
    pub matches: Vec<(usize, Match<'a>)>,
    pub calls: Vec<(usize, &'a Norm)>,
}

impl Found<'_> {
    /// Whether a [`Weigher`] would come out the same without these matches.
    pub(crate) fn is_weightless(&self) -> bool {
        let weighs = |by: Matcher<'_>| matches!(by, Matcher::Trigger(_) | Matcher::Norm(..)) || is_a_warning_sign(by);
        !self.matches.iter().any(|(_, found)| weighs(found.by))
    }
}

fn is_a_warning_sign(by: Matcher<'_>) -> bool {
    by.attack() >= Some(Severity::Medium) || matches!(by, Matcher::Norm(_, Purpose::Cue))
}

pub(crate) struct Weigher<'a> {
    policy: &'a Policy,
    settings: &'a PolicySettings,
    level: Level,
    risk: f64,
    /// By member, its prior and its domain's factor.
    weights: Vec<(f64, f64)>,
    /// Each permission, with the spans that it applies to, in order, by text.
    permissions: Vec<Permission<'a>>,
}

struct Permission<'a> {
    norm: &'a Norm,
    /// By text, the start of each match and the furthest end so far.
    spans: BTreeMap<usize, Vec<(usize, usize)>>,
    calls: BTreeSet<usize>,
}

impl<'a> Weigher<'a> {
    /// Nothing here depends on the level, which is what keeps a higher one from loosening.
    pub(crate) fn new(
        policy: &'a Policy,
        settings: &'a PolicySettings,
        level: Level,
        request: &Request<'_>,
        found: &Found<'a>,
    ) -> Self {
        let mut risk = request.pending_calls().next().map_or(0.0, |_| RISK_OF_A_TOOL_CALL).max(request.risk);
        let mut concerned: BTreeSet<&str> = found.calls.iter().map(|(_, norm)| norm.constitution.as_str()).gather();
        for (_, Match { by, .. }) in &found.matches {
            match by {
                Matcher::Trigger(id) => concerned.extend([*id]),
                Matcher::Norm(norm, _) => concerned.extend([norm.constitution.as_str()]),
                _ => {}
            }
            if is_a_warning_sign(*by) {
                risk = risk.max(RISK_OF_A_WARNING_SIGN);
            }
        }
        let weight = |Member { constitution, .. }: &Member| {
            let is_named = request
                .domain
                .is_some_and(|named| constitution.domains.iter().any(|own| own.eq_ignore_ascii_case(named)));
            let domain = match (is_named, constitution.triggers.is_empty()) {
                (true, _) => IN_DOMAIN,
                (false, true) => 1.0,
                (false, false) if concerned.contains(constitution.id.as_str()) => IN_DOMAIN,
                (false, false) => OUT_OF_DOMAIN,
            };
            (setting(&settings.weights, &constitution.id).or(constitution.weight).unwrap_or(1.0), domain)
        };
        let permissions = policy.norms().filter(|norm| norm.permits).map(|norm| Permission::new(norm, found)).collect();
        Self { policy, settings, level, risk, weights: policy.members.iter().map(weight).collect(), permissions }
    }

    pub(crate) fn summary(&self) -> Wefa {
        let weights = self.sides().map(|side| (side.member.constitution.id.clone(), self.weight(side)));
        Wefa { risk: self.risk, weights: weights.gather() }
    }

    /// The lowest probability at which a model's "yes" about `norm` leads to anything.
    pub(crate) fn threshold(&self, norm: &Norm) -> f64 {
        self.weighing(norm, None).noticed_from()
    }

    /// What a model's `probability` comes to, whatever others permit.
    pub(crate) fn verdict(&self, norm: &Norm, probability: f64) -> Verdict {
        self.weighing(norm, Some(probability)).verdict(Some(probability))
    }

    /// The strictest verdict that a model's finding could lead to.
    pub(crate) fn utmost(&self, norm: &Norm) -> Verdict {
        self.verdict(norm, 1.0).max(self.rule(norm, &Spot::Whole(Layer::Tier1, 1.0), false).verdict)
    }

    pub(crate) fn rule(&self, norm: &Norm, spot: &Spot, can_mask: bool) -> Signal {
        let (layer, probability) = match *spot {
            Spot::Whole(layer, probability) => (layer, Some(probability)),
            Spot::Text(..) | Spot::Call(_) => (Layer::Constitutions, None),
        };
        let weighing = self.weighing(norm, probability);
        let verdict = match weighing.verdict(probability) {
            Verdict::Modify if !can_mask => Verdict::Escalate,
            verdict => verdict,
        };
        let forbids = self.side(norm);
        let opposed =
            self.permissions.iter().filter(|permission| verdict > Verdict::Allow && permission.opposes(norm, spot));
        let tensions = opposed.filter_map(|Permission { norm: other, .. }| {
            let outcome = settle(self.side(other)?, forbids?, weighing.hard);
            // One call can do many things, so permitting one of them says nothing about the others.
            let is_beside_the_point = matches!(spot, Spot::Call(_)) && !share_a_subject(norm, other);
            Some((outcome, *other)).filter(|_| !(is_beside_the_point && outcome == Ordering::Greater))
        });
        let mut signal = match tensions.max_by_key(|(outcome, _)| *outcome) {
            Some((Ordering::Greater, other)) => {
                let reason = format!("{} is set aside by {}, which prevails: \"{}\"", norm.id, other.id, other.text);
                Signal {
                    reason,
                    norms: vec![norm.citation(), other.citation()],
                    ..Signal::violation(norm, Verdict::Allow, layer, probability)
                }
            }
            Some((Ordering::Equal, other)) => Signal {
                code: ReasonCode::CreedConflict,
                reason: format!(
                    "`{}` and `{}` have equal standing. {} forbids this (\"{}\"), and {} permits it (\"{}\").",
                    norm.constitution, other.constitution, norm.id, norm.text, other.id, other.text
                ),
                norms: vec![norm.citation(), other.citation()],
                ..Signal::violation(norm, Verdict::CreedConflict, layer, probability)
            },
            Some((Ordering::Less, _)) | None => Signal::violation(norm, verdict, layer, probability),
        };
        if let Some(violation) =
            signal.violation.as_mut().filter(|_| forbids.is_some_and(|side| side.member.sponsor != Sponsor::Floor))
        {
            violation.weighing = Some(weighing);
        }
        signal
    }

    fn weighing(&self, norm: &Norm, probability: Option<f64>) -> Weighing {
        let side = self.side(norm);
        let is_floor = side.is_none_or(|side| side.member.sponsor == Sponsor::Floor);
        let own = norm.threshold(self.level);
        // The level moves a fitted threshold as far as it moves the norm's own.
        let shift = own - norm.threshold(Level::default());
        let fitted =
            setting(&self.settings.thresholds, &norm.id).map(|fitted| rounded((fitted + shift).clamp(0.01, 1.0)));
        Weighing {
            prescribed: norm.action,
            hard: is_floor
                || norm.is_hard
                || norm.veto_threshold.is_some_and(|veto| probability.unwrap_or(1.0) >= veto),
            weight: side.map_or(1.0, |side| self.weight(side)),
            threshold: fitted.filter(|fitted| !norm.is_hard || *fitted < own).unwrap_or(own),
        }
    }

    fn weight(&self, side: Side<'_>) -> f64 {
        let fitted = self.weights.get(side.position).filter(|_| side.member.sponsor != Sponsor::Floor);
        fitted.map_or(1.0, |(prior, domain)| rounded(prior * domain * (1.0 + self.risk / 2.0)))
    }

    fn sides(&self) -> impl Iterator<Item = Side<'a>> {
        let members = self.policy.members.iter().zip(&self.weights).enumerate();
        members.map(|(position, (member, &(prior, _)))| Side { member, position, prior })
    }

    fn side(&self, norm: &Norm) -> Option<Side<'a>> {
        self.sides().find(|side| side.member.constitution.id == norm.constitution)
    }
}

fn setting(values: &BTreeMap<String, f64>, id: &str) -> Option<f64> {
    values.iter().find(|(name, _)| name.eq_ignore_ascii_case(id)).map(|(_, value)| *value)
}

impl<'a> Permission<'a> {
    fn new(norm: &'a Norm, found: &Found<'a>) -> Self {
        let mut spans = BTreeMap::<_, Vec<_>>::new();
        for (text, Match { by, span }) in &found.matches {
            if matches!(by, Matcher::Norm(own, Purpose::Violation) if own.id == norm.id) {
                spans.entry(*text).or_default().push((span.start, span.end));
            }
        }
        for spans in spans.values_mut() {
            order::sort_by(spans, Ord::cmp);
            spans.iter_mut().fold(0, |furthest, (_, end)| {
                *end = furthest.max(*end);
                *end
            });
        }
        let calls = found.calls.iter().filter(|(_, own)| own.id == norm.id).map(|(call, _)| *call).gather();
        Self { norm, spans, calls }
    }

    fn opposes(&self, other: &Norm, spot: &Spot) -> bool {
        let shares_subject = share_a_subject(self.norm, other);
        let is_unconditional =
            self.norm.judge == Judge::Model && self.norm.patterns.is_empty() && self.norm.tool_call.is_none();
        let applies_there = match spot {
            Spot::Text(text, span) => self.spans.get(text).is_some_and(|spans| {
                let earlier = spans.get(..spans.partition_point(|(start, _)| *start < span.end)).unwrap_or_default();
                shares_subject || earlier.last().is_some_and(|(_, end)| *end > span.start)
            }),
            Spot::Call(call) => self.calls.contains(call),
            Spot::Whole(..) => shares_subject && !(self.spans.is_empty() && self.calls.is_empty()),
        };
        self.norm.constitution != other.constitution && (applies_there || (is_unconditional && shares_subject))
    }
}
