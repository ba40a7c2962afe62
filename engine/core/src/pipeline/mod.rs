//! The one pipeline: filter, plugins, PDP, Guardian, combiner, audit.

mod hearing;
mod history;
mod influence;
mod inquiry;
mod judging;
mod passage;
mod plugins;
mod review;
mod sentences;
mod shadow;
mod sitting;

pub(crate) use judging::hear;
pub(crate) use passage::{Passage, Watch};
pub(crate) use sitting::{Concluded, Sitting};

use crate::case::Case;
use crate::request::{Decoded, Refusal, Request};
use crate::{Capabilities, Decided, Engine, Job, Rejected, Verdict};

pub(crate) async fn evaluate(engine: &Engine, capabilities: &impl Capabilities, job: Job) -> Result<Decided, Rejected> {
    let limits = &engine.settings.limits;
    let decoded = Decoded::new(&job.input, limits);
    let request = decoded.as_ref().map_err(Refusal::clone).and_then(|decoded| Request::read(decoded, limits));
    let sitting = Sitting::new(engine, capabilities, &job, &decoded, &request);
    let case = sitting.judge(Case::default()).await;
    let mut concluded = sitting.record(case, None).await?;
    if concluded.decision.decision == Verdict::Modify {
        let edits = std::mem::take(&mut concluded.edits);
        concluded.decision.messages = request.ok().map(|request| request.messages_with(request.edited(edits)));
    }
    concluded.decided()
}
