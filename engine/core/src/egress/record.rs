//! A fetch's audit records. Keyed digests stand for the URL and the content.

use serde::Serialize;

use super::Origin;
use crate::capabilities::Calls;
use crate::{Capabilities, Engine, FetchOutcome, FetchRequest, Fetched, Inbound, Rejected, Verdict, pseudonyms};

const FORMAT_VERSION: u32 = 1;

/// What is known of a fetch so far.
#[derive(Serialize)]
pub(super) struct Record<'a> {
    #[serde(skip)]
    engine: &'a Engine,
    timestamp: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    plugin: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    context: Option<Context>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub method: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub destination: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub address: Option<String>,
    url_hmac: String,
    sent: Content,
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<u16>,
    #[serde(skip_serializing_if = "Option::is_none")]
    received: Option<Content>,
    settings_digest: &'a str,
}

#[derive(Serialize)]
struct Context {
    session_id: String,
}

#[derive(Serialize)]
struct Content {
    bytes: usize,
    hmac: String,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "fetch")]
struct Leaf<'a> {
    version: u32,
    id: &'a str,
    outcome: FetchOutcome,
    decision: Verdict,
    rationale: &'a str,
    applied_rules: &'a [String],
    #[serde(flatten)]
    record: &'a Record<'a>,
}

impl<'a> Record<'a> {
    pub(super) fn new(engine: &'a Engine, origin: Origin<'a>, request: &FetchRequest) -> Self {
        let key = &engine.content_key;
        Self {
            engine,
            timestamp: origin.time,
            plugin: origin.plugin,
            context: request.session_id.as_deref().map(|id| Context { session_id: pseudonyms::session(key, id) }),
            method: None,
            destination: None,
            address: None,
            url_hmac: key.digest("url", &[request.url.as_bytes()]),
            sent: Content::of(engine, &request.body),
            status: None,
            received: None,
            settings_digest: &engine.settings_digest,
        }
    }

    pub(super) fn received(&mut self, inbound: &Inbound) {
        self.status = Some(inbound.status);
        self.received = Some(Content::of(self.engine, &inbound.body));
    }

    pub(super) async fn append(&self, capabilities: &impl Capabilities, fetched: &Fetched) -> Result<(), Rejected> {
        let &Fetched { ref id, outcome, decision, ref rationale, ref applied_rules, .. } = fetched;
        let leaf = Leaf { version: FORMAT_VERSION, id, outcome, decision, rationale, applied_rules, record: self };
        let rejected = |cause| Rejected(format!("the fetch could not be recorded: {cause}"));
        let leaf = serde_json::to_vec(&leaf).map_err(|error| rejected(error.to_string()))?;
        capabilities.append(leaf).await.map_err(rejected)
    }
}

impl Content {
    fn of(engine: &Engine, body: &[u8]) -> Self {
        Self { bytes: body.len(), hmac: engine.content_key.digest("content", &[body]) }
    }
}
