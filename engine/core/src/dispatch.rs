//! Hands a job to the module that judges its kind of input.

use crate::{Capabilities, Decided, Engine, Input, Job, Rejected, egress, pipeline, proxy};

impl Engine {
    /// Judges one job. Every failure but that of a strict audit ends in a decision.
    pub async fn evaluate(&self, capabilities: &impl Capabilities, job: Job) -> Result<Decided, Rejected> {
        match job.input {
            Input::Fetch(ref request) => egress::evaluate(self, capabilities, &job, request).await,
            // Boxed, or every pending evaluation would be as large as an exchange.
            Input::Exchange(client) => Box::pin(proxy::evaluate(self, capabilities, job.id, job.time, client)).await,
            Input::TextStream(request) => {
                Box::pin(proxy::evaluate_text_stream(self, capabilities, job.id, request)).await
            }
            _ => pipeline::evaluate(self, capabilities, job).await,
        }
    }
}
