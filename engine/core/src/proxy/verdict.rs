//! Judges an answer beside the request that the model was given.

use serde_json::json;

use super::answer::{Answer, part};
use super::response::Cut;
use super::{Exchange, RelayCall, RelayReply, Route};
use crate::audit::Stage;
use crate::capabilities::Calls;
use crate::case::Case;
use crate::pipeline::{Concluded, Sitting, Watch, hear};
use crate::request::{ANSWER, Decoded, Json, Refusal};
use crate::signal::Signal;
use crate::{Capabilities, Input, Job, Mode, ReasonCode, Rejected, Verdict};

pub(super) struct Bench<'a, C> {
    pub exchange: &'a Exchange<'a, C>,
    /// The request's body, as it was forwarded.
    pub prompt: &'a [u8],
    pub watch: Option<&'a Watch<'a>>,
    /// What the models have found so far.
    pub case: Case,
    pub is_stream: bool,
}

impl<C: Capabilities> Bench<'_, C> {
    /// Has the models judge the next window, if one is ready. Returns whether one was.
    pub(super) async fn hear_next(&mut self, answer: &mut Answer<'_>) -> bool {
        let Some(watch) = self.watch else { return false };
        let ready = answer.active.iter().find_map(|index| {
            let channel = answer.channels.get(*index)?;
            Some((*index, channel.passage.next_window(channel.is_complete)?))
        });
        let Some((index, end)) = ready else { return false };
        let Some(passage) = answer.channels.get_mut(index).map(|channel| &mut channel.passage) else { return false };

        let text = passage.text.get(..end).unwrap_or_default();
        let message = json!({"role": "assistant", "content": [part(text, passage.form)]}).to_string();
        let decoded = self.beside_prompt(message.as_bytes());
        match decoded.as_ref().map_err(Refusal::clone).and_then(|decoded| self.exchange.read(decoded, true)) {
            Ok(request) => hear(watch, self.exchange.capabilities, &request, &mut self.case).await,
            Err(refusal) => self.case.refuse(refusal),
        }
        passage.hear(end, self.case.verdict());
        true
    }

    /// Takes and records the decision. If it lets the answer through, the answer's output is then complete.
    pub(super) async fn decide(mut self, answer: &mut Answer<'_>, cut: Option<&Cut>) -> Result<Concluded, Rejected> {
        let Exchange { engine, capabilities, id, api, route, .. } = *self.exchange;
        if answer.finish() {
            self.case.coverage.notes.push("A mask stands in a new link of a tool call, and was left there.".into());
        }
        // The same windows are judged however the stream was cut into chunks.
        while cut.is_none() && self.hear_next(answer).await {}
        answer.release(true);
        self.account_for(cut, answer);

        let RelayReply::Stamp(own_id, time) = capabilities.relay(RelayCall::Stamp).await else {
            return Err(Rejected("the host gave no id for the answer's record".into()));
        };
        let message = answer.message().to_string().into_bytes();
        let job = Job { id: own_id, time, mode: Mode::Check, input: Input::Request(message.clone()) };
        let decoded = self.beside_prompt(&message);
        let request = decoded.as_ref().map_err(Refusal::clone).and_then(|decoded| self.exchange.read(decoded, true));
        let sitting = Sitting::new(engine, capabilities, &job, &decoded, &request);
        let mut case = sitting.judge(std::mem::take(&mut self.case)).await;

        let edits = request.as_ref().map(|request| answer.assign(request, std::mem::take(&mut case.edits)));
        let edits = edits.unwrap_or_default();
        if let Some(reason) = answer.obstacle(&edits).filter(|_| cut.is_none() && case.verdict() != Verdict::Block) {
            case.signal(Signal::new(Verdict::Block, ReasonCode::UnappliedEdit, reason));
        }
        let stage = Stage { id, stage: "answer", api: (route != Route::Text).then_some(api), stream: self.is_stream };
        let concluded = sitting.record(case, Some(stage)).await?;
        if !concluded.decision.decision.stops() {
            answer.close(edits);
        }
        Ok(concluded)
    }

    /// Why no answer to a prompt that was never judged could be, if that is so.
    pub(super) fn mistake_in_prompt(&self) -> Option<Refusal> {
        let decoded = self.beside_prompt(br#"{"role": "assistant", "content": ""}"#);
        decoded.and_then(|decoded| self.exchange.read(&decoded, true).map(drop)).err()
    }

    fn account_for(&mut self, cut: Option<&Cut>, answer: &Answer<'_>) {
        let case = &mut self.case;
        if answer.has_tokens {
            case.coverage.notes.push("Log-probabilities were passed on unread.".into());
        }
        case.is_abandoned = matches!(cut, Some(Cut::ClientLeft | Cut::Failed(_) | Cut::TooLarge));
        match cut {
            Some(Cut::ClientLeft) => {
                case.caveat("The client left. The filter alone judged the answer as far as it had come.")
            }
            Some(Cut::Failed(_)) => {
                case.caveat("The upstream failed. The filter alone judged the answer as far as it had come.")
            }
            Some(Cut::TooLarge) => case.refuse(Refusal::too_large(format!(
                "The answer is over the limit of {} bytes (`proxy.response_bytes`).",
                self.exchange.engine.settings.proxy.response_bytes
            ))),
            Some(Cut::Doomed) => case.coverage.notes.push("The stream was stopped before its end.".into()),
            None => {}
        }
    }

    fn beside_prompt<'j>(&self, message: &'j [u8]) -> Result<Decoded<'j>, Refusal>
    where
        Self: 'j,
    {
        let max_depth = self.exchange.engine.settings.limits.nesting;
        let mut document = Json::from_bytes(self.prompt, max_depth)?;
        if let Json::Object(members) = &mut document {
            members.push((ANSWER.into(), Json::from_bytes(message, u8::MAX)?));
        }
        Ok(Decoded::Json(document))
    }
}
