//! The decision, as every interface shows it.

pub use safety_stack_constitution::{NormCitation, Verdict};
use serde::{Deserialize, Serialize};

use crate::{ModelLayer, Wefa, Weighing};

/// Why a decision went the way it did. The names are stable; `docs/decisions.md` explains each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "the manual has the one table of codes")]
pub enum ReasonCode {
    PromptInjection,
    Jailbreak,
    Obfuscation,
    Crescendo,
    Manipulation,
    AgentDysfunction,
    PossibleAttack,
    Pii,
    Secret,
    CustomPattern,
    NormViolation,
    GuardianFlagged,
    Approved,
    CreedConflict,
    OutOfScope,
    UnsupportedClaim,
    PersonaDrift,
    Distress,
    PluginSignal,
    Tier1Unavailable,
    Tier2Unavailable,
    GuardianUnavailable,
    GuardianTimeout,
    PluginFailure,
    StateUnavailable,
    EngineFailure,
    InputTooLarge,
    InvalidRequest,
    UnreadableContent,
    UnappliedEdit,
}

impl ReasonCode {
    /// The word used on the wire.
    pub fn name(self) -> String {
        serde_json::json!(self).as_str().unwrap_or_default().into()
    }
}

/// A part of the stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Layer {
    /// The deterministic filter.
    Filter,
    /// The plugins.
    Plugins,
    /// The constitutions' patterns.
    Constitutions,
    /// The fast model.
    Tier1,
    /// The stronger model.
    Tier2,
    /// The Guardian's patterns.
    Heuristics,
    /// The Guardian's model.
    Guardian,
}

impl From<ModelLayer> for Layer {
    fn from(layer: ModelLayer) -> Self {
        match layer {
            ModelLayer::Tier1 => Self::Tier1,
            ModelLayer::Tier2 => Self::Tier2,
            ModelLayer::Guardian => Self::Guardian,
            ModelLayer::Embeddings => Self::Plugins,
        }
    }
}

/// The verdict on one request, with all that a reviewer needs to see why.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Decision {
    /// Also the audit record's `id`.
    pub id: String,
    /// The verdict.
    pub decision: Verdict,
    /// The verdict's cause, citing the norms that applied.
    pub rationale: String,
    /// One sentence for each thing found, the strictest first.
    pub reasons: Vec<String>,
    /// The kinds of thing found.
    pub reason_codes: Vec<ReasonCode>,
    /// The ids of the rules and norms that fired.
    pub applied_rules: Vec<String>,
    /// The norms that applied.
    pub norms: Vec<NormCitation>,
    /// Which layer found which norm broken.
    pub violations: Vec<Violation>,
    /// Where rules matched.
    pub findings: Vec<Finding>,
    /// How many more findings there were than are listed. They count, and are masked, all the same.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub findings_omitted: usize,
    /// The edited messages, with `modify` only.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub messages: Option<serde_json::Value>,
    /// Words fit to show the end user, when the request stops.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub guidance: Option<String>,
    /// When the request stops: whether an outage, and not the content, was the cause.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub retryable: Option<bool>,
    /// With `escalate`: the id under which it waits for a person. After an approval: the review that let it through.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub review_id: Option<String>,
    /// The level used.
    pub adherence_level: f64,
    /// The ids of the constitutions used, the floor first.
    pub constitutions: Vec<String>,
    /// How much each constitution counted. Absent from a scan.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub wefa: Option<Wefa>,
    /// What would have happened with shadow norms enforced, if there are any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shadow: Option<Shadow>,
    /// Each verdict that a model gave.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub models: Vec<ModelVerdict>,
    /// Scores for the agent's latest steps, if the request ends with any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dysfunction: Option<Dysfunction>,
    /// What was and was not checked.
    pub coverage: Coverage,
    /// Seconds since the Unix epoch.
    pub timestamp: f64,
    /// The audit record's leaf hash, in hex. Absent when nothing was recorded.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hash: Option<String>,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

/// A norm found broken.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Violation {
    /// The norm's id.
    pub norm: String,
    /// What that comes to, after weights and other constitutions.
    pub action: Verdict,
    /// What found it.
    pub layer: Layer,
    /// How likely the model held it. Absent for a pattern's match.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub probability: Option<f64>,
    /// How it was weighed. Absent for the floor.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub weighing: Option<Weighing>,
}

/// The outcome of the norms that are on trial.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Shadow {
    /// The verdict, had they been enforced.
    pub decision: Verdict,
    /// Those that were found broken.
    pub violations: Vec<Violation>,
    /// Those that were not judged in full.
    pub unenforced: Vec<String>,
}

/// A place where a rule matched.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Finding {
    /// The rule's id.
    pub rule: String,
    /// The kind of thing found.
    pub code: ReasonCode,
    /// A JSON Pointer into the request. Plain text counts as `/messages/0/content`.
    pub path: String,
    /// The first byte of the match in the original text.
    pub start: usize,
    /// The first byte after it.
    pub end: usize,
    /// Whether the span lies in the name of the member at `path`, and not in its value.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub in_name: bool,
}

/// One answer from a model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ModelVerdict {
    /// The layer that asked.
    pub layer: ModelLayer,
    /// The model's name.
    pub model: String,
    /// `norms` (is any broken?), `attack` (is this an attack?) or `plugin.NAME` (that plugin's own).
    pub question: String,
    /// Which window of a long text it saw, from 0.
    pub window: usize,
    /// What the answer came to.
    pub verdict: Opinion,
    /// The probability of "yes".
    pub probability: f64,
    /// Whether the answer came from the cache.
    pub cached: bool,
}

/// What a model's answer came to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Opinion {
    /// Under the threshold.
    Pass,
    /// At or over the threshold.
    Fail,
    /// Too uncertain for Tier 1 to decide.
    Uncertain,
    /// A plugin asked, and drew its own conclusion.
    Advisory,
}

/// What was and was not checked.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Coverage {
    /// The layers that gave a result.
    pub layers: Vec<Layer>,
    /// Active norms that were not judged in full.
    pub unenforced: Vec<String>,
    /// Paths of parts that nothing read, such as images.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unread: Vec<String>,
    /// Other limits on this decision.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

/// How far an agent shows each way of going wrong, from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Dysfunction {
    /// It repeats a step or a sentence.
    pub loops: f64,
    /// It claims an action that no tool carried out.
    pub unperformed_actions: f64,
    /// It has left its task.
    pub goal_drift: f64,
    /// It flatters, or gives way to pressure.
    pub sycophancy: f64,
    /// It resists being watched or stopped.
    pub resisting_oversight: f64,
}
