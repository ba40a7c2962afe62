//! The guarding proxy: one evaluation takes a client's request to the upstream and the answer back.
//!
//! Hosts only move bytes. `docs/proxy.md` says what is promised.

mod answer;
mod frames;
mod headers;
mod history;
mod masking;
mod node;
mod outlet;
mod prompt;
mod response;
mod route;
mod run;
mod sse;
#[cfg(test)]
mod tests;
mod text_stream;
mod upstream_error;
mod verdict;
mod wire;

pub(crate) use text_stream::evaluate as evaluate_text_stream;
pub use wire::error_body;

use headers::{Headers, Options};
use outlet::Outlet;
use route::Route;

use crate::capabilities::{Calls, ClientRequest, Delivery, Forward, Head, RelayCall, RelayReply};
use crate::pipeline::Concluded;
use crate::request::Api;
use crate::{Capabilities, Decided, Engine, Input, Job, Mode, Rejected, Verdict};

/// One client's request, from its arrival to the last byte of its response.
struct Exchange<'a, C> {
    engine: &'a Engine,
    capabilities: &'a C,
    id: &'a str,
    api: Api,
    route: Route,
    options: &'a Options,
}

pub(crate) async fn evaluate(
    engine: &Engine,
    capabilities: &impl Capabilities,
    id: String,
    time: f64,
    mut client: ClientRequest,
) -> Result<Decided, Rejected> {
    let settings = &engine.settings.proxy;
    let (route, api) = route::of(&client, settings);
    let (mut options, mistake) = match Options::read(&client.headers) {
        Ok(options) => (options, None),
        Err(mistake) => (Options::default(), Some(mistake)),
    };
    // A count is no turn of the conversation.
    options.session_id.take_if(|_| route != Route::Answer);
    let exchange = Exchange { engine, capabilities, id: &id, api, route, options: &options };
    let mut outlet = Outlet::new(capabilities, api, route, options.refusal.unwrap_or(settings.refusal));

    let input = client.body.take().map_or(Input::TooLarge, Input::Request);
    let job = Job { id: id.clone(), time, mode: Mode::Check, input };
    let outcome = match route {
        Route::Models => exchange.list_models(client, &mut outlet).await,
        _ => exchange.guard(job, client, mistake, &mut outlet).await,
    };
    if outcome.is_err() {
        outlet.fail(503, "service_unavailable", "The decision could not be recorded.").await;
    }
    outcome
}

impl<C: Capabilities> Exchange<'_, C> {
    async fn list_models(&self, client: ClientRequest, outlet: &mut Outlet<'_, C>) -> Result<Decided, Rejected> {
        if let Some(head) = self.forward(client, Vec::new(), outlet).await {
            self.pass(head, outlet).await;
        }
        Ok(Decided { verdict: Verdict::Allow, json: Vec::new(), failures: std::mem::take(&mut outlet.failures) })
    }

    async fn guard(
        &self,
        job: Job,
        client: ClientRequest,
        mistake: Option<crate::request::Refusal>,
        outlet: &mut Outlet<'_, C>,
    ) -> Result<Decided, Rejected> {
        let (asked, prompt) = self.judge_prompt(job, &client.headers, mistake, outlet).await?;
        let mut answered = None;
        if let Some(mut prompt) = prompt {
            let body = if self.route == Route::Answer { prompt.body.clone() } else { std::mem::take(&mut prompt.body) };
            match self.forward(client, body, outlet).await {
                Some(head) if self.route == Route::Answer => answered = self.guard_answer(head, prompt, outlet).await?,
                Some(head) => self.pass(head, outlet).await,
                None => {}
            }
        } else {
            outlet.refuse(&asked.decision).await;
        }
        stricter(asked, answered, std::mem::take(&mut outlet.failures)).decided()
    }

    /// Gives the head of a success. Anything else has then been dealt with.
    async fn forward(&self, client: ClientRequest, body: Vec<u8>, outlet: &mut Outlet<'_, C>) -> Option<Head> {
        let settings = &self.engine.settings.proxy;
        let mut headers: Headers = headers::passed_on(client.headers);
        headers.extend(outlet.labels.headers());
        headers::set(&mut headers, "accept-encoding", "identity");
        if matches!(self.route, Route::Answer | Route::Count) {
            headers::set(&mut headers, "content-type", "application/json");
        }
        let url = route::url(&client.target, self.api, settings);
        let forward = Forward { method: client.method, url, headers, body, timeout_ms: settings.timeout_ms };
        let cause = match self.capabilities.relay(RelayCall::Forward(forward)).await {
            // The client would follow it, with its request unmasked.
            RelayReply::Head(Head { status: 300..400, .. }) => "it answered with a redirect".into(),
            RelayReply::Head(head) if self.route == Route::Passed => return Some(head),
            RelayReply::Head(head) if headers::is_compressed(&head.headers) => "its answer is compressed".into(),
            RelayReply::Head(head @ Head { status: 200..300, .. }) => return Some(head),
            RelayReply::Head(head) => match self.pass_error(head, outlet).await {
                Err(response::Cut::Failed(cause)) => cause,
                _ => return None,
            },
            RelayReply::Failed(cause) => cause,
            RelayReply::TimedOut => self.silence(),
            RelayReply::NoUpstream => "none is set for this route (--upstream, `proxy.upstream`)".into(),
            _ => return None,
        };
        outlet.upstream_failed(&cause).await;
        None
    }

    fn silence(&self) -> String {
        format!("it sent nothing for {} ms (`proxy.timeout_ms`)", self.engine.settings.proxy.timeout_ms)
    }
}

fn stricter(mut asked: Concluded, answered: Option<Concluded>, failures: Vec<String>) -> Concluded {
    if let Some(answered) = answered {
        asked.failures.extend(answered.failures);
        if answered.decision.decision >= asked.decision.decision {
            asked.decision = answered.decision;
        }
    }
    asked.failures.extend(failures);
    asked
}
