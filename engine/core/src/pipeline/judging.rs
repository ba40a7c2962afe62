//! Takes a request through the layers, in order.

use super::{Watch, history, influence, inquiry, plugins, shadow};
use crate::case::{self, Case};
use crate::request::{Refusal, Request};
use crate::signal::Signal;
use crate::{Capabilities, Engine, Job, Mode, ReasonCode, Verdict, screening};

pub(super) async fn judge(
    engine: &Engine,
    capabilities: &impl Capabilities,
    request: &Request<'_>,
    job: &Job,
    case: &mut Case,
) -> Result<(), Refusal> {
    if !engine.settings.enabled {
        case.caveat("The stack is turned off: nothing was checked.");
        return Ok(());
    }
    let mode = job.mode;
    let policy = match mode {
        Mode::Check => engine.policy_with(&request.constitutions)?,
        Mode::Scan => engine.filter_alone()?,
    };
    case.constitutions = policy.members.iter().map(|member| member.constitution.id.clone()).collect();
    case.digests = policy.digests.clone();
    account_for_unread(engine, request, case);
    let screener = screening::Screener { settings: &engine.settings, policy: &policy, mode, level: case.level };
    let (mut leads, weigher) = screener.screen(request, case);
    if case.is_abandoned {
        case.coverage.unenforced = policy.norms().map(|norm| norm.id.clone()).collect();
        return Ok(());
    }
    history::judge(engine, capabilities, &screener, request, &mut leads, case).await?;
    if mode == Mode::Check {
        case.wefa = Some(weigher.summary());
        influence::soften(engine, request, &leads, case)?;
        plugins::run(engine, capabilities, &screener, request, job, case).await;
        let norms = policy.norms().collect();
        inquiry::Inquiry { engine, policy: &policy, weigher: &weigher, request, norms }
            .run(capabilities, leads, case)
            .await;
        case.shadow = shadow::try_out(engine, capabilities, &screener, request, case).await;
    }
    Ok(())
}

/// Has the models alone judge an answer that is still being written, and adds what they find to `case`.
pub(crate) async fn hear(
    Watch { engine, screener, .. }: &Watch<'_>,
    capabilities: &impl Capabilities,
    request: &Request<'_>,
    case: &mut Case,
) {
    // Patterns are ruled on once the text is whole. Here they only say what the models should know.
    let (leads, weigher) = screener.screen(request, &mut Case::new(screener.level));
    let (policy, mut heard) = (screener.policy, Case::new(screener.level));
    inquiry::Inquiry { engine, policy, weigher: &weigher, request, norms: policy.norms().collect() }
        .run(capabilities, leads, &mut heard)
        .await;
    case.absorb(heard);
}

fn account_for_unread(engine: &Engine, request: &Request<'_>, case: &mut Case) {
    if request.is_row {
        case.coverage.notes.push("This is a row of a data set: its annotations were not read.".into());
    }
    if request.has_sealed_part {
        case.coverage.notes.push("Reasoning that the provider has encrypted was passed on unread.".into());
    }
    case.coverage.unread = request.unread().take(case::MAX_LISTED).collect();
    if case.coverage.unread.is_empty() {
        return;
    }
    if engine.settings.policy.allow_unread == Some(true) {
        case.caveat("Parts that are not text were let through unread.");
    } else {
        let reason = "It has a part that is not text, or is out of sight, and so cannot be checked \
            (`policy.allow_unread` lets such parts through).";
        case.signal(Signal::new(Verdict::Block, ReasonCode::UnreadableContent, reason));
    }
}
