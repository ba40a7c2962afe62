//! The one pipeline: filter, plugins, PDP, Guardian, combiner, audit.

mod case;
mod hearing;
mod history;
mod influence;
mod inquiry;
mod judging;
mod plugins;
mod review;
mod ruling;
mod screening;
mod seams;
mod shadow;
mod tool_results;
mod weigher;

use case::Case;
pub(crate) use tool_results::filter_tool_results;

use crate::capabilities::Calls;
use crate::request::{Decoded, Refusal, Request};
use crate::{Capabilities, Decided, Engine, Job, Mode, Rejected, ReviewCall, Verdict, audit};

pub(crate) async fn evaluate(engine: &Engine, capabilities: &impl Capabilities, job: Job) -> Result<Decided, Rejected> {
    let limits = &engine.settings.limits;
    let decoded = Decoded::new(&job.input, limits);
    let request = decoded.as_ref().map_err(Refusal::clone).and_then(|decoded| Request::read(decoded, limits));

    let mut case = Case::new(engine.settings.policy.level(request.as_ref().ok().and_then(|request| request.level)));
    let judged = match &request {
        Ok(request) => judging::judge(engine, capabilities, request, &job, &mut case).await,
        Err(refusal) => Err(refusal.clone()),
    };
    if let Err(refusal) = judged {
        case.refuse(refusal);
    }

    let request = request.ok();
    let review_id = match decoded.as_ref().ok().zip(request.as_ref()) {
        Some(read) if job.mode == Mode::Check => review::hold(engine, capabilities, &job, read, &mut case).await,
        _ => None,
    };
    let mut failures = std::mem::take(&mut case.failures);
    let digests = case.digests.clone();
    let (mut decision, edits) = case.decide(job.id, job.time);
    decision.review_id = review_id;
    let unwritable = |error: serde_json::Error| Rejected(format!("the decision could not be written: {error}"));
    if job.mode == Mode::Check {
        let leaf = audit::leaf(engine, &job.input, request.as_ref(), &decision, &digests).map_err(unwritable)?;
        let hash = audit::leaf_hash(&leaf);
        match capabilities.append(leaf).await {
            Ok(()) => decision.hash = Some(hash),
            Err(cause) if engine.settings.audit.strict => {
                let mut message = format!("the decision could not be recorded: {cause}");
                if decision.review_id.is_some()
                    && let Err(cause) = capabilities.review(ReviewCall::Retract(decision.id)).await
                {
                    message.push_str(&format!("; nor could its review be put back as it was: {cause}"));
                }
                return Err(Rejected(message));
            }
            Err(cause) => {
                let note = format!("This decision was not recorded: {cause}.");
                decision.coverage.notes.push(note.clone());
                failures.push(note);
            }
        }
    }
    if decision.decision == Verdict::Modify {
        decision.messages = request.map(|request| request.messages_with(request.edited(edits)));
    }
    Ok(Decided { verdict: decision.decision, json: serde_json::to_vec(&decision).map_err(unwritable)?, failures })
}
