//! The `fetch` grant.

use safety_stack_plugin::{Denial, HttpRequest, HttpResponse};

use super::Consultation;
use crate::egress::{self, Origin};
use crate::plugin::Answer;
use crate::{Capabilities, FetchOutcome, FetchRequest, FetchResponse};

impl<C: Capabilities> Consultation<'_, C> {
    /// `call` counts the plugin's calls, and makes the id of this one's audit records.
    pub(super) async fn fetch(&self, request: HttpRequest, call: usize) -> Result<Answer, String> {
        let HttpRequest { method, url, headers, body } = request;
        let request = FetchRequest { method, url, headers, body, session_id: self.request.session_id.clone() };
        let id = format!("{}.{}.{call}", self.job.id, self.name);
        let origin = Origin { id: &id, time: self.job.time, plugin: Some(self.name) };
        let fetched = egress::fetch(self.engine, self.capabilities, origin, &request).await;
        let fetched = fetched.map_err(|rejected| rejected.0)?;
        match fetched.response {
            Some(FetchResponse { status, headers, body }) => {
                Ok(Answer::Response(HttpResponse { status, headers, body }))
            }
            None if fetched.outcome == FetchOutcome::Failed => Err(fetched.rationale),
            None => Ok(Answer::Denied(Denial::Refused(fetched.rationale))),
        }
    }
}
