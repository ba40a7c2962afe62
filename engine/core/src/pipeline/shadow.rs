//! Judges a request again with the shadow norms enforced, on a case of its own.

use std::collections::BTreeSet;

use super::inquiry::Inquiry;
use crate::case::Case;
use crate::combiner::strictest;
use crate::gather::Gather;
use crate::request::Request;
use crate::screening::Screener;
use crate::signal::Signal;
use crate::{Capabilities, Engine, Layer, Shadow};

/// Models are asked about shadow norms apart, so that these cannot sway an enforced verdict, or block by failing.
pub(super) async fn try_out(
    engine: &Engine,
    capabilities: &impl Capabilities,
    enforced: &Screener<'_>,
    request: &Request<'_>,
    case: &Case,
) -> Option<Shadow> {
    let policy = enforced.policy.trial.as_deref()?;
    let known: BTreeSet<_> = enforced.policy.norms().map(|norm| norm.id.as_str()).gather();
    let mut trial = Case::new(case.level);
    let is_judged_again =
        |signal: &Signal| signal.violation.as_ref().is_some_and(|found| found.layer == Layer::Constitutions);
    case.signals().iter().filter(|signal| !is_judged_again(signal)).for_each(|signal| trial.signal(signal.clone()));

    let (mut leads, weigher) = Screener { policy, ..*enforced }.screen(request, &mut trial);
    leads.suspicious.clear();
    let norms = policy.norms().filter(|norm| !known.contains(norm.id.as_str())).collect();
    Inquiry { engine, policy, weigher: &weigher, request, norms }.run(capabilities, leads, &mut trial).await;

    let counts = |signal: &&Signal| !signal.is_failure || case.signals().contains(signal);
    let signals: Vec<_> = trial.signals().iter().filter(counts).cloned().collect();
    let violations =
        signals.iter().filter(|signal| !case.signals().contains(signal)).filter_map(|signal| signal.violation.clone());
    Some(Shadow {
        decision: strictest(&signals),
        violations: violations.filter(|found| !known.contains(found.norm.as_str())).collect(),
        unenforced: trial.coverage.unenforced,
    })
}
