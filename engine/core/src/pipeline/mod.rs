//! The one pipeline: filter, plugins, PDP, Guardian, combiner, audit.

mod case;
mod conflicts;
mod hearing;
mod history;
mod inquiry;
mod plugins;
mod screening;
mod seams;

use case::Case;

use crate::capabilities::Calls;
use crate::request::{Decoded, Refusal, Request};
use crate::signal::Signal;
use crate::{Capabilities, Decided, Engine, Job, Mode, ReasonCode, Rejected, Verdict, audit};

pub(crate) async fn evaluate(engine: &Engine, capabilities: &impl Capabilities, job: Job) -> Result<Decided, Rejected> {
    let limits = &engine.settings.limits;
    let decoded = Decoded::new(&job.input, limits);
    let request = decoded.as_ref().map_err(Refusal::clone).and_then(|decoded| Request::read(decoded, limits));

    let mut case = Case::new(engine.settings.policy.level(request.as_ref().ok().and_then(|request| request.level)));
    let judged = match &request {
        Ok(request) => judge(engine, capabilities, request, job.mode, &mut case).await,
        Err(refusal) => Err(refusal.clone()),
    };
    if let Err(refusal) = judged {
        case.refuse(refusal);
    }

    let request = request.ok();
    let mut failures = std::mem::take(&mut case.failures);
    let (mut decision, edits) = case.decide(job.id, job.time);
    let unwritable = |error: serde_json::Error| Rejected(format!("the decision could not be written: {error}"));
    if job.mode == Mode::Check {
        let leaf = audit::leaf(engine, &job.input, request.as_ref(), &decision).map_err(unwritable)?;
        let hash = audit::leaf_hash(&leaf);
        match capabilities.append(leaf).await {
            Ok(()) => decision.hash = Some(hash),
            Err(cause) if engine.settings.audit.strict => {
                return Err(Rejected(format!("the decision could not be recorded: {cause}")));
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

async fn judge(
    engine: &Engine,
    capabilities: &impl Capabilities,
    request: &Request<'_>,
    mode: Mode,
    case: &mut Case,
) -> Result<(), Refusal> {
    if !engine.settings.enabled {
        case.caveat("The stack is turned off: nothing was checked.");
        return Ok(());
    }
    let policy = match mode {
        Mode::Check => engine.policy_with(&request.constitutions)?,
        Mode::Scan => engine.filter_alone()?,
    };
    case.constitutions = policy.constitutions.iter().map(|constitution| constitution.id.clone()).collect();
    account_for_unread(engine, request, case);
    let screener = screening::Screener { settings: &engine.settings, policy: &policy, mode, level: case.level };
    let mut leads = screener.screen(request, case);
    history::judge(engine, capabilities, &screener, request, &mut leads, case).await?;
    if mode == Mode::Check {
        conflicts::find(&policy, case);
        plugins::run(capabilities, &screener, request, case).await;
        inquiry::run(engine, capabilities, &policy, request, leads, case).await;
    }
    Ok(())
}

fn account_for_unread(engine: &Engine, request: &Request<'_>, case: &mut Case) {
    if request.is_row {
        case.coverage.notes.push("This is a row of a data set: its annotations were not read.".into());
    }
    case.coverage.unread = request.unread().take(case::MAX_LISTED).collect();
    if case.coverage.unread.is_empty() {
        return;
    }
    if engine.settings.policy.allow_unread == Some(true) {
        case.caveat("Parts that are not text were let through unread.");
    } else {
        let reason =
            "It has a part that is not text, which cannot be checked (`policy.allow_unread` lets such parts through).";
        case.signal(Signal::new(Verdict::Block, ReasonCode::UnreadableContent, reason));
    }
}
