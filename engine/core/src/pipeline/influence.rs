//! Keeps the latest answer within its influence scope.

use crate::case::Case;
use crate::edits::{Change, Edit};
use crate::request::{Form, Refusal, Request};
use crate::screening::Leads;
use crate::settings::InfluenceScope;
use crate::signal::Signal;
use crate::{Engine, Finding, ReasonCode, Role, Verdict};

const RULE: &str = "influence.pressure";

pub(super) fn soften(
    engine: &Engine,
    request: &Request<'_>,
    leads: &Leads<'_>,
    case: &mut Case,
) -> Result<(), Refusal> {
    let Some(scope) = scope(engine, request.influence_scope) else { return Ok(()) };
    let open_turn = Some(request.open_turn());
    for (index, text) in request.texts.iter().enumerate() {
        if text.role != Role::Assistant
            || text.form != Form::Editable
            || text.message < open_turn
            || leads.withheld.contains(&index)
        {
            continue;
        }
        for (span, replacement) in engine.softener()?.rewrites(text.value, scope) {
            let (rule, code) = (RULE.into(), ReasonCode::Manipulation);
            let finding =
                || Finding { rule, code, path: request.path(text), start: span.start, end: span.end, in_name: false };
            case.finding(!case.has_signal(RULE, Verdict::Modify), finding);
            let reason = format!("The answer presses the user, which `{}` does not allow.", scope.as_str());
            case.signal(Signal::new(Verdict::Modify, code, reason).by(RULE));
            case.edits.push(Edit { text: index, span, change: Change::Rewrite(replacement.into()) });
        }
    }
    Ok(())
}

/// The scope in force, unless it allows anything.
pub(super) fn scope(engine: &Engine, asked: Option<InfluenceScope>) -> Option<InfluenceScope> {
    asked.max(engine.settings.policy.influence_scope).filter(|scope| *scope > InfluenceScope::MotivateWithDisclosure)
}
