//! Judges a client's request, and makes the body that the upstream gets.

use std::collections::BTreeMap;

use super::headers::is_compressed;
use super::history::History;
use super::masking::Vault;
use super::outlet::Outlet;
use super::{Exchange, Route};
use crate::audit::Stage;
use crate::case::Case;
use crate::edits::{Edit, Masks};
use crate::gather::Gather;
use crate::pipeline::{Concluded, Sitting};
use crate::request::{Api, Decoded, Json, Refusal, Request, json_string, spliced};
use crate::{Capabilities, Input, Job, ReasonCode, Rejected};

/// A request that may be forwarded.
#[derive(Default)]
pub(super) struct Prompt {
    pub body: Vec<u8>,
    pub vault: Vault,
    pub masks: Masks,
    /// Whether a later request may name its answer in place of the history.
    pub is_stored: bool,
    pub is_weightless: bool,
}

impl<C: Capabilities> Exchange<'_, C> {
    pub(super) async fn judge_prompt(
        &self,
        job: Job,
        headers: &[(String, String)],
        mistake: Option<Refusal>,
        outlet: &mut Outlet<'_, C>,
    ) -> Result<(Concluded, Option<Prompt>), Rejected> {
        let decoded = mistake.map_or_else(|| self.decode(&job.input, headers), Err);
        let body = match &decoded {
            Ok(Decoded::Json(body)) => Some(body),
            _ => None,
        };
        let member = |name| body.and_then(|body| body.get(name));
        let stream = matches!(member("stream"), Some(Json::Bool(true)));
        let previous = member("previous_response_id").filter(|_| self.api == Api::Responses).and_then(Json::as_str);

        let mut case = Case::default();
        let mut request = decoded.as_ref().map_err(Refusal::clone).and_then(|decoded| self.read(decoded, false));
        let (mut upstream_id, mut vault) = (None, Vault::default());
        if let (Ok(request), Some(id)) = (&mut request, previous) {
            (upstream_id, vault) = History::new(self.engine, self.capabilities).recall(id, request, &mut case).await;
        }
        outlet.expect(stream, member("model").and_then(Json::as_str), upstream_id.as_deref());
        let sitting = Sitting::new(self.engine, self.capabilities, &job, &decoded, &request);
        if self.route == Route::Passed && matches!(decoded, Ok(Decoded::Text(_))) {
            case.coverage.unread.push(String::new());
            case.caveat("This route was let through unread, in both directions (`proxy.pass_routes`).");
        } else {
            case = sitting.judge(case).await;
        }
        let api = matches!(self.route, Route::Answer | Route::Count).then_some(self.api);
        let is_weightless = case.is_weightless;
        let mut concluded = sitting.record(case, Some(Stage { id: self.id, stage: "request", api, stream })).await?;
        outlet.labels.add(&concluded.decision);

        let prompt = match (&job.input, body, &request) {
            _ if concluded.decision.decision.stops() => None,
            (Input::Request(source), Some(body), Ok(request)) => {
                let edits = std::mem::take(&mut concluded.edits);
                let is_stored = self.api == Api::Responses && !matches!(member("store"), Some(Json::Bool(false)));
                let previous = previous.map(|id| (id, upstream_id.as_deref()));
                let prompt = |source| edited(source, body, request, edits, vault, previous);
                str::from_utf8(source).ok().map(|source| Prompt { is_stored, is_weightless, ..prompt(source) })
            }
            (Input::Request(source), ..) => Some(Prompt { body: source.clone(), ..Prompt::default() }),
            _ => None,
        };
        Ok((concluded, prompt))
    }

    /// A passed route's body is given as an empty text.
    fn decode<'j>(&self, input: &'j Input, headers: &[(String, String)]) -> Result<Decoded<'j>, Refusal> {
        let unreadable = |message: &str| Err(Refusal { code: ReasonCode::UnreadableContent, message: message.into() });
        match (self.route, input) {
            (Route::Unknown, _) => {
                unreadable("The proxy cannot read this route (`proxy.pass_routes` lets one through).")
            }
            (Route::Passed, Input::Request(_)) => Ok(Decoded::Text("")),
            _ if is_compressed(headers) => unreadable("A compressed request cannot be read. Send it as it is."),
            _ => Decoded::new(input, &self.engine.settings.limits),
        }
    }

    /// With `has_answer`, the body's last member is an answer to the rest.
    pub(super) fn read<'r>(&'r self, decoded: &'r Decoded<'r>, has_answer: bool) -> Result<Request<'r>, Refusal> {
        let Decoded::Json(body) = decoded else { return Ok(Request::default()) };
        let mut request = Request::read_chat(self.api, body, has_answer, &self.engine.settings.limits)?;
        request.withhold = self.engine.settings.policy.withhold.or(Some(true));
        self.options.apply(&mut request, self.api, body)?;
        Ok(request)
    }
}

/// `previous` is the id of the response before, as the client and as the provider know it.
fn edited(
    source: &str,
    body: &Json<'_>,
    request: &Request<'_>,
    edits: Vec<Edit>,
    mut vault: Vault,
    previous: Option<(&str, Option<&str>)>,
) -> Prompt {
    let mut masks = Masks::default();
    let texts = vault.mask(request, edits, &mut masks);
    // Texts borrow from the JSON, so their addresses tell which of its strings they are.
    let address = |index: usize| Some(request.texts.get(index)?.value.as_ptr());
    let mut changes: BTreeMap<_, _> =
        texts.filter_map(|(index, text)| Some((address(index)?, json_string(&text)))).gather();
    if let Some((id, upstream_id)) = previous.filter(|(id, upstream_id)| *upstream_id != Some(*id)) {
        changes.insert(id.as_ptr(), upstream_id.map_or("null".into(), json_string));
    }
    let source = source.trim_start_matches('\u{feff}');
    let body = match changes.is_empty() {
        true => source.into(),
        false => spliced(source, body, |text| changes.remove(&text.as_ptr()).filter(|_| !text.is_empty())),
    };
    masks.reserve_those_in(&body);
    Prompt { body: body.into_owned().into(), vault, masks, ..Prompt::default() }
}
