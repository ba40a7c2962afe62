//! Queues an escalation for a person, or lets it through on that person's approval.

use std::collections::{BTreeMap, BTreeSet};

use crate::capabilities::{Calls, WRONG_REPLY};
use crate::case::Case;
use crate::edits::{Change, Patch, patches};
use crate::gather::Gather;
use crate::policy::{Matcher, Policy};
use crate::request::{Decoded, Request};
use crate::review::{Flag, view};
use crate::screening::{self, seams};
use crate::settings::PolicySettings;
use crate::{Capabilities, Engine, Escalation, Ground, Held, Input, Job, ReasonCode, ReviewCall, Role, Verdict};

/// A longer value is prose, which the name of its member says nothing about.
const MAX_NAMED_BYTES: usize = 256;

/// Gives the id of the review that the request waits for, or that has let it through.
pub(super) async fn hold(
    engine: &Engine,
    capabilities: &impl Capabilities,
    job: &Job,
    (decoded, request): (&Decoded<'_>, &Request<'_>),
    case: &mut Case,
) -> Option<String> {
    let settings = &engine.settings;
    if case.verdict() != Verdict::Escalate {
        return None;
    }
    if settings.reviews.lifetime_seconds == 0 {
        case.coverage.notes.push("The review queue is turned off, so this waits nowhere.".into());
        return None;
    }
    let held = match escalation(engine, job, decoded, request, case) {
        Ok(escalation) => capabilities.review(ReviewCall::Hold(escalation)).await,
        Err(cause) => Err(cause),
    };
    let cause = match held {
        Ok(Held::Waiting(id)) => return Some(id),
        Ok(Held::Approved(id)) => {
            case.approve();
            return Some(id);
        }
        Ok(Held::Full) => format!("{} reviews are pending (`reviews.max_pending`)", settings.reviews.max_pending),
        Ok(Held::Retracted) => WRONG_REPLY.into(),
        Err(cause) => cause,
    };
    case.fail(settings, ReasonCode::StateUnavailable, format!("It could not be queued for review: {cause}."));
    None
}

fn escalation(
    engine: &Engine,
    job: &Job,
    decoded: &Decoded<'_>,
    request: &Request<'_>,
    case: &Case,
) -> Result<Escalation, String> {
    let policy = engine.policy_with(&request.constitutions).map_err(|refusal| refusal.message)?;
    let grounds = grounds(case);
    let label_of = |name: &str, value: &str| label_under_name(&policy, name, value);
    let view = view(decoded, request, &masks(&policy, request, case), &flags(case, &grounds), label_of);
    Ok(Escalation {
        decision_id: job.id.clone(),
        request: identity(engine, &policy, &job.input, case).map_err(|error| error.to_string())?,
        grounds,
        view: serde_json::to_string(&view).map_err(|error| error.to_string())?,
        lifetime_seconds: engine.settings.reviews.lifetime_seconds,
        max_pending: engine.settings.reviews.max_pending,
    })
}

fn grounds(case: &Case) -> Vec<Ground> {
    let grounds = case.signals().iter().filter(|signal| signal.verdict == Verdict::Escalate).map(|signal| Ground {
        code: signal.code.name(),
        rule: signal.rule.clone(),
        reason: signal.reason.clone(),
    });
    grounds.gather::<BTreeSet<_>>().into_iter().collect()
}

/// What makes two requests the same one.
fn identity(engine: &Engine, policy: &Policy, input: &Input, case: &Case) -> serde_json::Result<String> {
    // The policy's digest covers what the constitutions say, so where their files lie does not matter.
    let rules = serde_json::to_vec(&PolicySettings { constitutions: Vec::new(), ..engine.settings.policy.clone() })?;
    let level = case.level.get().to_be_bytes();
    let digest = |purpose, content: &[u8]| {
        engine.content_key.digest(purpose, &[content, policy.digest.as_bytes(), &rules, &level])
    };
    Ok(match input {
        Input::Request(json) => digest("review of a request", &compact(json)),
        Input::Text(text) => digest("review of a text", text),
        Input::Fetch(_) | Input::Exchange(_) | Input::TextStream(_) | Input::TooLarge | Input::Trapped(_) => {
            digest("review of nothing", &[])
        }
    })
}

/// Valid JSON without the space between its tokens. Parsing it instead would round long numbers into one.
fn compact(json: &[u8]) -> Vec<u8> {
    let (mut in_string, mut is_escaped) = (false, false);
    let bytes = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json).iter().copied();
    let significant = bytes.filter(|byte| {
        in_string ^= *byte == b'"' && !is_escaped;
        is_escaped = *byte == b'\\' && !is_escaped;
        in_string || !byte.is_ascii_whitespace()
    });
    significant.collect()
}

/// Each rule's first and last match lead, so that a flood of others cannot push them out of view.
fn flags<'a>(case: &'a Case, grounds: &[Ground]) -> Vec<Flag<'a>> {
    let mut seen = BTreeSet::new();
    let held = case.findings().iter().filter(|found| grounds.iter().any(|it| it.rule.as_ref() == Some(&found.rule)));
    let (first, further): (Vec<_>, Vec<_>) = held.partition(|found| seen.insert(&found.rule));
    seen.clear();
    let (last, further): (Vec<_>, Vec<_>) = further.into_iter().rev().partition(|found| seen.insert(&found.rule));
    let by_models = case.flagged_by_models.iter().map(|(text, span)| Flag::Span(*text, span.clone()));
    first
        .into_iter()
        .chain(last)
        .map(Flag::Found)
        .chain(by_models)
        .chain(further.into_iter().map(Flag::Found))
        .collect()
}

/// Masks for all personal data and secrets, whatever their action and wherever they stand.
fn masks(policy: &Policy, request: &Request<'_>, case: &Case) -> BTreeMap<usize, Patch> {
    let texts = request.texts.iter().enumerate();
    let matches =
        texts.flat_map(|(index, text)| policy.scan(text.value, text.role).into_iter().map(move |it| (index, it)));
    let private = matches.chain(seams::across_parts(policy, request)).filter(|(_, found)| screening::is_private(found));
    let decided = case.edits.iter().filter(|edit| matches!(edit.change, Change::Mask(_))).cloned();
    let edits = private.map(|(index, found)| screening::mask(&found, index)).chain(decided);
    patches(request.texts.iter().map(|text| text.value), edits.collect())
}

/// Some values are known to be private only by their member's name, as in `"password": "…"`.
fn label_under_name(policy: &Policy, name: &str, value: &str) -> Option<&'static str> {
    let member = (value.len() <= MAX_NAMED_BYTES).then(|| format!("\"{name}\": \"{value}\""))?;
    let value_start = member.len() - value.len() - 1;
    policy.scan(&member, Role::ToolCall).into_iter().find_map(|found| match found.by {
        Matcher::Rule(rule) if found.span.end > value_start => rule.mask,
        _ => None,
    })
}

#[cfg(test)]
mod tests {
    use super::compact;

    #[test]
    fn only_space_outside_strings_is_insignificant() {
        let spaced = "\u{feff}{ \"a b\" :\r\n[ \"\\\\\" , \"\\\" c\",\t1.50 ] }\n";
        assert_eq!(compact(spaced.as_bytes()), br#"{"a b":["\\","\" c",1.50]}"#);
    }
}
