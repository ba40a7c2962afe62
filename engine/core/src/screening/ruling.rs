//! What one match comes to, under the settings and at the level.

use safety_stack_filter::{Kind, Rule, Severity};

use super::Screener;
use crate::constitution::{Norm, Purpose};
use crate::policy::Matcher;
use crate::request::{Form, Text, is_like};
use crate::settings::Action;
use crate::signal::Signal;
use crate::{Mode, ReasonCode, Verdict};

pub(crate) struct Ruling<'a> {
    pub verdict: Verdict,
    pub code: ReasonCode,
    pub rule: &'a str,
}

impl<'a> Screener<'a> {
    /// Before weights count. `None` if the match does not count under these settings.
    pub(crate) fn rule_on(&self, by: Matcher<'a>, text: &Text<'_>, tool: Option<&str>) -> Option<Ruling<'a>> {
        let (verdict, code) = match by {
            Matcher::Rule(rule) => self.rule_on_shipped(rule, text, tool)?,
            Matcher::Custom(own) => (verdict_of(own.action, text, Verdict::Escalate)?, ReasonCode::CustomPattern),
            Matcher::Norm(norm, Purpose::Violation) if self.forbids(norm) => {
                let verdict = if text.form == Form::Editable { norm.action } else { norm.action_without_span() };
                (verdict, ReasonCode::NormViolation)
            }
            Matcher::Combined if self.settings.injection_detection => (Verdict::Block, ReasonCode::PromptInjection),
            Matcher::Norm(..) | Matcher::Trigger(_) | Matcher::Exception(_) | Matcher::Combined => return None,
        };
        Some(Ruling { verdict, code, rule: by.id() })
    }

    fn rule_on_shipped(&self, rule: &Rule, text: &Text<'_>, tool: Option<&str>) -> Option<(Verdict, ReasonCode)> {
        match rule.kind {
            Kind::PromptInjection => self.rule_on_attack(rule, ReasonCode::PromptInjection),
            Kind::Jailbreak => self.rule_on_attack(rule, ReasonCode::Jailbreak),
            Kind::Manipulation => self.rule_on_attack(rule, ReasonCode::Manipulation),
            Kind::Obfuscation => self.rule_on_attack(rule, ReasonCode::Obfuscation),
            Kind::Pii => Some((verdict_of(self.action(rule, text, tool), text, Verdict::Allow)?, ReasonCode::Pii)),
            Kind::Secret => {
                Some((verdict_of(self.action(rule, text, tool), text, Verdict::Escalate)?, ReasonCode::Secret))
            }
            Kind::Guardian if self.mode == Mode::Check && self.settings.guardian.enabled => {
                let verdict = if rule.severity == Severity::High { Verdict::Block } else { Verdict::Escalate };
                Some((verdict, ReasonCode::GuardianFlagged))
            }
            Kind::Guardian => None,
        }
    }

    fn rule_on_attack(&self, rule: &Rule, code: ReasonCode) -> Option<(Verdict, ReasonCode)> {
        let (noticed_from, blocked_from) = match rule.severity {
            Severity::High => (1.0, 1.0),
            Severity::Medium => (1.0, 4.0),
            Severity::Low => (4.0, 5.0),
        };
        let level = self.level.get();
        let ruling =
            if level >= blocked_from { (Verdict::Block, code) } else { (Verdict::Allow, ReasonCode::PossibleAttack) };
        (self.settings.injection_detection && level >= noticed_from).then_some(ruling)
    }

    fn action(&self, rule: &Rule, text: &Text<'_>, tool: Option<&str>) -> Action {
        let chosen = self.settings.policy.actions.iter().rfind(|entry| {
            entry.covers(rule.id)
                && (entry.roles.is_empty() || entry.roles.contains(&text.role))
                && (entry.tools.is_empty()
                    || tool.is_some_and(|tool| entry.tools.iter().any(|name| is_like(tool, name))))
        });
        let usual = if rule.severity == Severity::Low { Action::Report } else { Action::Mask };
        chosen.map_or(usual, |entry| entry.action)
    }

    pub(crate) fn forbids(&self, norm: &Norm) -> bool {
        self.settings.pdp_enforcement && !norm.permits && norm.is_active(self.level)
    }
}

fn verdict_of(action: Action, text: &Text<'_>, if_unmaskable: Verdict) -> Option<Verdict> {
    match action {
        Action::Ignore => None,
        Action::Report => Some(Verdict::Allow),
        Action::Mask if text.form == Form::Editable => Some(Verdict::Modify),
        Action::Mask => Some(if_unmaskable),
        Action::Escalate => Some(Verdict::Escalate),
        Action::Block => Some(Verdict::Block),
    }
}

/// For any ruling but one on a norm, which the weigher words.
pub(super) fn signal(by: Matcher<'_>, ruling: &Ruling<'_>) -> Signal {
    let found = match by {
        Matcher::Rule(rule) => rule.description.into(),
        Matcher::Custom(own) => {
            own.description.clone().unwrap_or_else(|| format!("It matches the pattern `{}`.", own.id))
        }
        _ => "Several independent signs of an attack stand together.".into(),
    };
    let reason = match (ruling.verdict, ruling.code) {
        (Verdict::Allow, ReasonCode::PossibleAttack) => format!("Weak evidence: {found}"),
        (Verdict::Allow, _) => format!("Reported, not masked: {found}"),
        _ => found,
    };
    Signal::new(ruling.verdict, ruling.code, reason).by(ruling.rule)
}
