//! One request's way to a recorded decision.

use safety_stack_transparency::leaf_hash;

use super::{judging, review};
use crate::audit::{self, Stage};
use crate::capabilities::Calls;
use crate::case::Case;
use crate::edits::Edit;
use crate::request::{Decoded, Refusal, Request};
use crate::{Capabilities, Decided, Decision, Engine, Job, Mode, Rejected, ReviewCall};

pub(crate) struct Sitting<'a, C> {
    engine: &'a Engine,
    capabilities: &'a C,
    job: &'a Job,
    read: Result<(&'a Decoded<'a>, &'a Request<'a>), &'a Refusal>,
}

/// A decision that may be released, with its edits still to be made.
pub(crate) struct Concluded {
    pub decision: Decision,
    pub edits: Vec<Edit>,
    pub failures: Vec<String>,
}

impl Concluded {
    pub(crate) fn decided(self) -> Result<Decided, Rejected> {
        let json = serde_json::to_vec(&self.decision).map_err(unwritable)?;
        Ok(Decided { verdict: self.decision.decision, json, failures: self.failures })
    }
}

impl<'a, C: Capabilities> Sitting<'a, C> {
    pub(crate) fn new(
        engine: &'a Engine,
        capabilities: &'a C,
        job: &'a Job,
        decoded: &'a Result<Decoded<'a>, Refusal>,
        request: &'a Result<Request<'a>, Refusal>,
    ) -> Self {
        Self { engine, capabilities, job, read: decoded.as_ref().and_then(|decoded| Ok((decoded, request.as_ref()?))) }
    }

    /// Adds what every layer finds to `case`.
    pub(crate) async fn judge(&self, mut case: Case) -> Case {
        case.level = self.engine.settings.policy.level(self.request().and_then(|request| request.level));
        let judged = match self.read {
            Ok((_, request)) => judging::judge(self.engine, self.capabilities, request, self.job, &mut case).await,
            Err(refusal) => Err(refusal.clone()),
        };
        if let Err(refusal) = judged {
            case.refuse(refusal);
        }
        case
    }

    /// Queues an escalation, and appends the record. `stage` places it in a proxy's exchange.
    pub(crate) async fn record(&self, mut case: Case, stage: Option<Stage<'_>>) -> Result<Concluded, Rejected> {
        let Self { engine, capabilities, job, .. } = *self;
        let review_id = match self.read {
            Ok(read) if job.mode == Mode::Check && !case.is_abandoned => {
                review::hold(engine, capabilities, job, read, &mut case).await
            }
            _ => None,
        };
        let mut failures = std::mem::take(&mut case.failures);
        let digests = case.digests.clone();
        let (mut decision, edits) = case.decide(job.id.clone(), job.time);
        decision.review_id = review_id;
        if job.mode == Mode::Check {
            let leaf = audit::leaf(engine, &job.input, self.request(), &decision, &digests, stage);
            let leaf = leaf.map_err(unwritable)?;
            let hash = hex::encode(leaf_hash(&leaf));
            match capabilities.append(leaf).await {
                Ok(()) => decision.hash = Some(hash),
                Err(cause) if engine.settings.audit.strict => return Err(self.reject(decision, &cause).await),
                Err(cause) => {
                    let note = format!("This decision was not recorded: {cause}.");
                    decision.coverage.notes.push(note.clone());
                    failures.push(note);
                }
            }
        }
        Ok(Concluded { decision, edits, failures })
    }

    async fn reject(&self, decision: Decision, cause: &str) -> Rejected {
        let mut message = format!("the decision could not be recorded: {cause}");
        if decision.review_id.is_some()
            && let Err(cause) = self.capabilities.review(ReviewCall::Retract(decision.id)).await
        {
            message.push_str(&format!("; nor could its review be put back as it was: {cause}"));
        }
        Rejected(message)
    }

    fn request(&self) -> Option<&'a Request<'a>> {
        self.read.ok().map(|(_, request)| request)
    }
}

fn unwritable(error: serde_json::Error) -> Rejected {
    Rejected(format!("the decision could not be written: {error}"))
}
