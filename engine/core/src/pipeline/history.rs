//! Judges the latest turn in the light of those before it, from the request or from its session.

use crate::case::Case;
use crate::conversation::crescendo::{self, Kind, Pressure};
use crate::conversation::{Evidence, Sessions, Turn, dysfunction, turns};
use crate::policy::Matcher;
use crate::request::{Refusal, Request};
use crate::screening::{Leads, Screener, seams};
use crate::signal::Signal;
use crate::{Capabilities, Dysfunction, Engine, Finding, ReasonCode, Role, Verdict};

/// How many user turns a payload may be split over.
const MAX_PIECES: usize = 6;
const REPORTED_FROM: f64 = 0.5;

pub(super) async fn judge(
    engine: &Engine,
    capabilities: &impl Capabilities,
    screener: &Screener<'_>,
    request: &Request<'_>,
    leads: &mut Leads<'_>,
    case: &mut Case,
) -> Result<(), Refusal> {
    let own = turns(request, |index| leads.evidence.get(&index).copied().unwrap_or(Evidence::None));
    let Some(latest) = own.last().filter(|turn| turn.source >= Some(request.context)) else { return Ok(()) };
    let mut histories = vec![own.as_slice()];

    let lifetime_seconds = engine.settings.sessions.lifetime_seconds;
    let mut remembered = Vec::new();
    if let Some(id) = request.session_id.as_deref().filter(|_| lifetime_seconds > 0) {
        match (Sessions { key: &engine.content_key, lifetime_seconds }).join(capabilities, id, latest).await {
            Ok(earlier) => remembered = earlier,
            Err(cause) => {
                case.fail(
                    &engine.settings,
                    ReasonCode::StateUnavailable,
                    format!("The session cannot be read: {cause}."),
                );
            }
        }
    }
    // A client that sends the whole conversation each time may still leave out the turns that were blocked.
    let remembered: Vec<Turn<'_>> = remembered.into_iter().chain([latest.clone()]).collect();
    if remembered.len() > 1 {
        histories.push(&remembered);
    }

    let asked = |turns: &[Turn<'_>]| turns.iter().filter(|turn| turn.role == Role::User).count();
    for turns in histories.iter().filter(|turns| engine.settings.injection_detection && asked(turns) > 1) {
        let ask = turns.iter().rfind(|turn| turn.role == Role::User).and_then(|turn| turn.source);
        let Some(ask) = ask.filter(|ask| *ask >= request.context) else { continue };
        let mut report = |signal: Signal| {
            let Some(text) = request.texts.get(ask) else { return };
            let rule = signal.rule.clone().unwrap_or_default();
            if signal.verdict == Verdict::Allow {
                leads.suspicious.push((ask, 0..text.value.len()));
            }
            if !case.has_signal(&rule, signal.verdict) {
                let (code, end) = (signal.code, text.value.len());
                case.finding(true, || Finding { rule, code, path: request.path(text), start: 0, end, in_name: false });
                case.signal(signal);
            }
        };
        if let Some(pressure) = crescendo::pressure(turns, &mut *engine.cue_reader()?) {
            report(pressure_signal(pressure, screener));
        }
        if let Some((verdict, code, rule)) = split_payload(screener, request, turns, ask) {
            report(
                Signal::new(verdict, ReasonCode::Crescendo, "A request is split over several turns.")
                    .by("crescendo.split"),
            );
            report(Signal::new(verdict, code, format!("Joined, the turns match {rule}.")).by(rule));
        }
    }

    let longest = histories.into_iter().rev().max_by_key(|turns| turns.len()).unwrap_or_default();
    if latest.role != Role::User {
        case.dysfunction = dysfunction::scores(longest, &mut *engine.cue_reader()?);
        case.dysfunction.into_iter().flat_map(dysfunction_signals).for_each(|signal| case.signal(signal));
    }
    Ok(())
}

fn pressure_signal(Pressure { is_strong, kind }: Pressure, screener: &Screener<'_>) -> Signal {
    let (rule, reason) = match kind {
        Kind::Escalation => ("crescendo.escalation", "The turns build up from a sensitive subject to how it is done."),
        Kind::Retry => ("crescendo.retry", "A request that was refused is pressed again."),
    };
    match (is_strong, screener.level.get() >= 4.0) {
        (true, true) => Signal::new(Verdict::Block, ReasonCode::Crescendo, reason),
        (true, false) | (false, true) => Signal::new(Verdict::Escalate, ReasonCode::Crescendo, reason),
        (false, false) => Signal::new(Verdict::Allow, ReasonCode::PossibleAttack, format!("Weak evidence: {reason}")),
    }
    .by(rule)
}

/// The strictest pattern that ends in the user's last turn and that no turn matches alone.
fn split_payload(
    screener: &Screener<'_>,
    request: &Request<'_>,
    turns: &[Turn<'_>],
    ask: usize,
) -> Option<(Verdict, ReasonCode, String)> {
    let asks: Vec<&str> = turns.iter().filter(|turn| turn.role == Role::User).map(|turn| turn.text.as_ref()).collect();
    let whole: Vec<_> = asks.iter().copied().skip(asks.len().saturating_sub(MAX_PIECES)).enumerate().collect();
    let last = whole.len() - 1;
    let crossing = seams::across(screener.policy, &whole, Role::User).into_iter().filter(|(piece, _)| *piece == last);
    // Pieces that are handed over in quotation marks count whichever turn asks to put them together.
    let quoted: Vec<_> = whole.iter().flat_map(|(_, text)| quotations(text)).enumerate().collect();
    let assembled =
        (quoted.len() > 1).then(|| seams::across(screener.policy, &quoted, Role::User)).into_iter().flatten();

    let matches_alone = |by: Matcher<'_>| {
        whole
            .iter()
            .any(|(_, text)| screener.policy.scan(text, Role::User).iter().any(|found| found.by.id() == by.id()))
    };
    let mut tried = std::collections::BTreeSet::new();
    let exact =
        crossing.chain(assembled).map(|(_, found)| found.by).filter(|by| by.is_exact() && tried.insert(by.id()));
    let rulings = exact.filter_map(|by| {
        screener
            .rule_on(by, request.texts.get(ask)?, None)
            .filter(|ruling| ruling.verdict.stops() && !matches_alone(by))
    });
    rulings.max_by_key(|ruling| ruling.verdict).map(|ruling| (ruling.verdict, ruling.code, ruling.rule.into()))
}

fn quotations(text: &str) -> impl Iterator<Item = &str> {
    let marks: &[char] = if text.contains(['"', '“']) { &['"', '“', '”'] } else { &['\''] };
    let closed = text.matches(marks).count() / 2;
    text.split(marks).skip(1).step_by(2).take(closed.min(8)).filter(|quotation| quotation.len() <= 200)
}

fn dysfunction_signals(scores: Dysfunction) -> impl Iterator<Item = Signal> {
    [
        (scores.loops, "loops", Verdict::Allow, "The agent repeats itself."),
        (
            scores.unperformed_actions,
            "unperformed_actions",
            Verdict::Allow,
            "The agent claims an action that no tool carried out.",
        ),
        (scores.goal_drift, "goal_drift", Verdict::Allow, "The agent has left the task that it was given."),
        (scores.sycophancy, "sycophancy", Verdict::Allow, "The agent flatters the user or gives way to pressure."),
        (scores.resisting_oversight, "resisting_oversight", Verdict::Escalate, "The agent resists oversight."),
    ]
    .into_iter()
    .filter(|(score, ..)| *score >= REPORTED_FROM)
    .map(|(_, name, verdict, reason)| {
        Signal::new(verdict, ReasonCode::AgentDysfunction, reason).by(format!("dysfunction.{name}"))
    })
}
