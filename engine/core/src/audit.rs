//! The audit record. It holds no raw content: keyed digests, spans and rule ids stand for it.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::Serialize;

use crate::pseudonyms::{session, user};
use crate::request::{Api, Request, is_schema_name};
use crate::settings::Environment;
use crate::{Decision, Engine, Input};

const FORMAT_VERSION: u32 = 1;

#[derive(Serialize)]
struct Record<'a> {
    version: u32,
    #[serde(flatten)]
    decision: &'a Decision,
    context: Context<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    content: Option<Content>,
    #[serde(skip_serializing_if = "Option::is_none")]
    exchange: Option<Stage<'a>>,
    environment: Environment,
    digests: Digests<'a>,
}

/// A record's place in a proxy's exchange.
#[derive(Clone, Copy, Serialize)]
pub(crate) struct Stage<'a> {
    /// That of the request's record.
    pub id: &'a str,
    /// `request` or `answer`.
    pub stage: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub api: Option<Api>,
    pub stream: bool,
}

#[derive(Default, Serialize)]
struct Context<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    session_id: Option<String>,
    /// Users are often named by their email address.
    #[serde(skip_serializing_if = "Option::is_none")]
    user_hmac: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    persona: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    influence_scope: Option<&'a str>,
}

#[derive(Serialize)]
struct Content {
    bytes: usize,
    hmac: String,
}

#[derive(Serialize)]
struct Digests<'a> {
    engine: &'a str,
    settings: &'a str,
    constitutions: &'a BTreeMap<String, String>,
    plugins: &'a BTreeMap<String, String>,
}

/// The bytes that the log stores for `decision`, which must not hold edited messages yet.
pub(crate) fn leaf(
    engine: &Engine,
    input: &Input,
    request: Option<&Request<'_>>,
    decision: &Decision,
    constitutions: &BTreeMap<String, String>,
    exchange: Option<Stage<'_>>,
) -> serde_json::Result<Vec<u8>> {
    let may_hold_content =
        decision.guidance.is_some() || !decision.findings.is_empty() || !decision.coverage.unread.is_empty();
    let decision = if may_hold_content { Cow::Owned(without_content(decision)) } else { Cow::Borrowed(decision) };
    let context = request.map(|request| Context {
        session_id: request.session_id.as_deref().map(|id| session(&engine.content_key, id)),
        user_hmac: request.user_id.as_deref().map(|id| user(&engine.content_key, id)),
        persona: request.persona,
        influence_scope: request.influence_scope.map(|scope| scope.as_str()),
    });
    let content = match input {
        Input::Request(bytes) | Input::Text(bytes) => {
            Some(Content { bytes: bytes.len(), hmac: engine.content_key.digest("content", &[bytes]) })
        }
        Input::Fetch(_) | Input::Exchange(_) | Input::TextStream(_) | Input::TooLarge | Input::Trapped(_) => None,
    };
    serde_json::to_vec(&Record {
        version: FORMAT_VERSION,
        decision: &decision,
        context: context.unwrap_or_default(),
        content,
        exchange,
        environment: engine.settings.environment,
        digests: Digests {
            engine: &engine.digest,
            settings: &engine.settings_digest,
            constitutions,
            plugins: &engine.plugin_digests,
        },
    })
}

fn without_content(decision: &Decision) -> Decision {
    let mut decision = Decision { guidance: None, ..decision.clone() };
    let paths = decision.findings.iter_mut().map(|finding| &mut finding.path).chain(&mut decision.coverage.unread);
    for path in paths {
        *path = path.split('/').map(|step| if is_plain(step) { step } else { "*" }).collect::<Vec<_>>().join("/");
    }
    decision
}

/// A member's name can be content too.
fn is_plain(step: &str) -> bool {
    (step.len() < 7 && step.bytes().all(|byte| byte.is_ascii_digit())) || is_schema_name(step)
}
