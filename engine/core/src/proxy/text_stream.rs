//! Guards an answer that the host reads as plain text, from a model that it has called itself.

use super::answer::Answer;
use super::headers::Options;
use super::masking::Vault;
use super::node::Node;
use super::outlet::Outlet;
use super::response::{Cut, Framing};
use super::verdict::Bench;
use super::wire::{How, Key, Kind, Piece, Progress};
use super::{Exchange, Route};
use crate::case::Case;
use crate::edits::Masks;
use crate::pipeline::Watch;
use crate::request::{Api, Decoded, Json, Refusal, Request};
use crate::settings::Limits;
use crate::{Capabilities, Decided, Engine, Input, Rejected};

const NO_PROMPT: &str = r#"{"messages":[]}"#;

pub(crate) async fn evaluate(
    engine: &Engine,
    capabilities: &impl Capabilities,
    id: String,
    request: Vec<u8>,
) -> Result<Decided, Rejected> {
    let ((prompt, options), mut mistake) = match read_request(request, &engine.settings.limits) {
        Ok(read) => (read, None),
        Err(mistake) => ((NO_PROMPT.into(), Options::default()), Some(mistake)),
    };
    let exchange = Exchange { engine, capabilities, id: &id, api: Api::Chat, route: Route::Text, options: &options };
    let mut outlet = Outlet::new(capabilities, exchange.api, exchange.route, engine.settings.proxy.refusal);
    let policy = exchange.stream_policy();
    let watch = policy.as_ref().map(|policy| Watch::new(engine, policy, options.level));
    let (vault, mut masks, mut text) = (Vault::default(), Masks::default(), PlainText::default());
    masks.reserve_those_in(&prompt);
    let mut answer = Answer::new(watch.as_ref(), &vault, masks);
    let (prompt, case) = (prompt.as_bytes(), Case::default());
    let mut bench = Bench { exchange: &exchange, prompt, watch: watch.as_ref(), case, is_stream: true };

    // No text may be released ahead of a decision that will refuse its request.
    mistake = mistake.or_else(|| bench.mistake_in_prompt());
    let cut = match mistake {
        None => exchange.read_stream(&mut bench, &mut answer, &mut text, &mut outlet).await,
        Some(_) => Err(Cut::Doomed),
    };
    if let Some(mistake) = mistake.or(text.mistake.take()) {
        bench.case.refuse(mistake);
    }
    let concluded = bench.decide(&mut answer, cut.as_ref().err()).await?;
    if cut.is_ok() && !concluded.decision.decision.stops() {
        outlet.send(text.release(&answer, &mut Progress::default()).into(), true).await;
    }
    concluded.decided()
}

/// Splits a request into a chat API's body and its options. What a stream would not honour is refused.
fn read_request(request: Vec<u8>, limits: &Limits) -> Result<(String, Options), Refusal> {
    let source = String::from_utf8_lossy(&request).into_owned();
    Decoded::new(&Input::Request(request), limits)?;
    let unknown = || {
        Refusal::invalid(
            "A stream's request is an object with at most `messages`, `tools`, `constitutions`, `adherence_level`, \
             `context.session_id` and `context.user_id`.",
        )
    };
    let mut members = Node(source.trim_start_matches('\u{feff}').trim()).object().ok_or_else(unknown)?;
    let [messages, Node(tools), Node(constitutions), Node(level), context] =
        ["messages", "tools", "constitutions", "adherence_level", "context"].map(|name| members.take(name));
    let mut ids = context.object().or_else(|| context.is_empty().then(Default::default)).ok_or_else(unknown)?;
    let [Node(session), Node(user)] = ["session_id", "user_id"].map(|name| ids.take(name));
    if members.rest().chain(ids.rest()).next().is_some() {
        return Err(unknown());
    }

    let context = format!(r#"{{"session_id":{session},"user_id":{user}}}"#);
    let fields =
        format!(r#"{{"message":"","constitutions":{constitutions},"adherence_level":{level},"context":{context}}}"#);
    let fields = Decoded::Json(Json::parse(&fields, u8::MAX)?);
    let messages = if messages.is_empty() { "[]" } else { messages.0 };
    Ok((format!(r#"{{"messages":{messages},"tools":{tools}}}"#), Options::of(Request::read(&fields, limits)?)))
}

/// UTF-8 that may be cut anywhere.
#[derive(Default)]
struct PlainText {
    /// The start of a character.
    open: Vec<u8>,
    sent: usize,
    mistake: Option<Refusal>,
}

impl Framing for PlainText {
    fn take_in(&mut self, bytes: Option<&[u8]>, answer: &mut Answer<'_>, _: &mut Progress) -> Result<(), Cut> {
        self.open.extend(bytes.unwrap_or_default());
        let end = match str::from_utf8(&self.open) {
            Ok(_) => self.open.len(),
            Err(error) if error.error_len().is_none() && bytes.is_some() => error.valid_up_to(),
            Err(_) => {
                self.mistake = Some(Refusal::invalid("The answer is not valid Unicode."));
                return Err(Cut::Doomed);
            }
        };
        let text = String::from_utf8_lossy(self.open.drain(..end).as_slice()).into_owned();
        let (key, node, owner) = (Key::default(), Node("null"), String::new());
        if !text.is_empty() {
            answer.add(&Piece { key, kind: Kind::Prose, how: How::Delta, text, node, owner })?;
        }
        Ok(())
    }

    fn release(&mut self, answer: &Answer<'_>, _: &mut Progress) -> String {
        let out = answer.channels.first().map_or("", |channel| &channel.out);
        out.get(std::mem::replace(&mut self.sent, out.len())..).unwrap_or_default().into()
    }
}
