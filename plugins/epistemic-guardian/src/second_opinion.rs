//! Tier 1 reads what word matching cannot settle. It is never asked to excuse a number or a citation.

use safety_stack_plugin::{Host, Request, if_granted};

use crate::finding::{Doubt, Finding, Kind};
use crate::sources::Sources;

const QUESTION: &str = "Does everything that the claim states follow from the evidence, in these or other words?";
const LONGEST_CLAIM: usize = 1000;
/// The same at every level, so that a higher level never spends its calls on other claims.
const CLOSE_CALL: f64 = 0.2;

/// Asks about treatments first, then about the most doubtful of the rest.
pub fn ask(
    findings: &mut [Finding],
    request: &Request,
    sources: &Sources,
    calls: usize,
    host: &mut impl Host,
) -> Result<(), String> {
    let mut open = Vec::new();
    for finding in findings.iter_mut().filter(|finding| finding.span.len() <= LONGEST_CLAIM) {
        if let Doubt::Wording { share, nearest } = finding.doubt
            && share >= CLOSE_CALL
        {
            open.push((share + f64::from(u8::from(finding.kind == Kind::Treatment)), nearest, finding));
        }
    }
    open.sort_by(|a, b| b.0.total_cmp(&a.0));
    for (_, nearest, finding) in open.into_iter().take(calls) {
        let claim = request.passages.get(finding.passage).and_then(|answer| answer.text.get(finding.span.clone()));
        let (Some(claim), Some(evidence)) = (claim, sources.excerpt(nearest)) else { continue };
        let case = format!("Evidence:\n{evidence}\n\nClaim:\n{claim}");
        let Some(supported) = if_granted(host.judge(QUESTION, &case))? else { break };
        finding.doubt = Doubt::Judged(1.0 - supported);
    }
    Ok(())
}
