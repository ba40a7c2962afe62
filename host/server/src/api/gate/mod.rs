//! The tool gate of Creed Space's protocol, apart from any transport: [`decide`] on a call, then [`authorize`] it.

mod arguments;
mod call;
mod token;

use std::collections::BTreeMap;

use safety_stack_engine::{Coverage, Decided, Decision, ReasonCode, Rejected};
use safety_stack_host::{Input, RUN_PREFIX, Stack, Verdict, rfc3339};
use serde::Serialize;
use utoipa::ToSchema;

pub(super) use arguments::whole_object;
pub use call::ToolCall;
pub use token::{Authorization, Grant, Presentation, authorize};

use super::decision_of;

const NEEDS_EDITS: &str = "The call could go ahead only with edits, which this protocol cannot carry.";

/// Why there is no answer. The call must not run.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum GateError {
    /// The call is malformed.
    #[error("{0}")]
    Invalid(String),
    /// The audit log or the state failed.
    #[error("{0}")]
    Unavailable(String),
}

impl From<Rejected> for GateError {
    fn from(Rejected(cause): Rejected) -> Self {
        Self::Unavailable(cause)
    }
}

/// What happens to a tool call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum ToolVerdict {
    /// It may run, with the arguments as given.
    Allow,
    /// It must not run.
    Deny,
    /// It waits for a reviewer.
    RequireHuman,
}

/// The answer about one tool call.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct ToolDecision {
    /// The verdict.
    pub decision: ToolVerdict,
    /// What was judged.
    #[serde(flatten)]
    pub grant: Grant,
    /// How serious the findings are.
    pub risk: Risk,
    /// One sentence for each thing found, the strictest first.
    pub reasons: Vec<String>,
    /// Unless it is allowed, `message` has words fit to show the agent or its user.
    pub guidance: BTreeMap<&'static str, String>,
    /// With `ALLOW`: a JWT that authorizes this call once.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decision_token: Option<String>,
    /// With `ALLOW`: when the token expires, in RFC 3339.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expires_at: Option<String>,
    /// The review that the call waits for, or that let it through.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub review_id: Option<String>,
    /// Whether an outage, and not the call, stopped it.
    pub retryable: bool,
    /// The ids of the rules and norms that fired.
    pub applied_rules: Vec<String>,
    /// What was and was not checked.
    pub coverage: Coverage,
}

/// How serious a decision's findings are.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Risk {
    /// From 0 to 1. It ranks the verdict, and is not a probability.
    pub score: f64,
    /// The kinds of thing found.
    pub labels: Vec<ReasonCode>,
}

/// Judges a call with the whole stack and records the decision. `observe` sees it as the engine gave it.
pub async fn decide(stack: &Stack, call: ToolCall, observe: impl FnOnce(&Decided)) -> Result<ToolDecision, GateError> {
    let call = call.translate().map_err(GateError::Invalid)?;
    let decided = stack.check(Input::Request(call.request)).await?;
    observe(&decided);

    let mut decision = decision_of(&decided)?;
    let verdict = match decision.decision {
        Verdict::Allow => ToolVerdict::Allow,
        Verdict::Escalate => ToolVerdict::RequireHuman,
        Verdict::Modify | Verdict::CreedConflict | Verdict::Block => ToolVerdict::Deny,
    };
    if decision.decision == Verdict::Modify {
        decision.reasons.insert(0, NEEDS_EDITS.into());
        decision.guidance = Some(NEEDS_EDITS.into());
    }
    let grant = Grant {
        run_id: call.run_id.unwrap_or_else(|| format!("{RUN_PREFIX}{}", decision.id)),
        action_id: decision.id.clone(),
        tool_call_id: format!("tc_{}", decision.id),
        tool_name: call.tool_name,
        args_hash: call.args_hash,
    };
    let token = if verdict == ToolVerdict::Allow { Some(token::issue(stack, &grant).await?) } else { None };
    let (decision_token, expires_at) = token.map(|(token, expires)| (token, rfc3339(expires as f64))).unzip();
    Ok(ToolDecision {
        decision: verdict,
        grant,
        risk: Risk { score: risk_score(&decision), labels: decision.reason_codes },
        reasons: decision.reasons,
        guidance: decision.guidance.map(|message| ("message", message)).into_iter().collect(),
        decision_token,
        expires_at,
        review_id: decision.review_id,
        retryable: decision.retryable.unwrap_or_default(),
        applied_rules: decision.applied_rules,
        coverage: decision.coverage,
    })
}

pub(super) fn risk_score(decision: &Decision) -> f64 {
    match decision.decision {
        Verdict::Allow if decision.reason_codes.is_empty() => 0.0,
        Verdict::Allow => 0.25,
        Verdict::Modify => 0.5,
        Verdict::Escalate => 0.75,
        Verdict::CreedConflict | Verdict::Block => 1.0,
    }
}
