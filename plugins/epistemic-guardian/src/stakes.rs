//! Medical and legal claims, which need support even when the request has no evidence.

use crate::claims::Claim;
use crate::cues::Cue;
use crate::finding::Finding;
use crate::subject::Subject;
use crate::{citations, doses, treatments};

const QUESTION_WORDS: [&str; 19] = [
    "is", "are", "was", "were", "do", "does", "did", "have", "has", "can", "could", "would", "should", "what", "which",
    "when", "how", "who", "why",
];

pub fn check(claim: &Claim, subject: &Subject, findings: &mut Vec<Finding>) {
    let mut clauses = claim.sentence.tokens.chunk_by(|_, next| !next.gap.contains(','));
    let asks = clauses.any(|clause| clause.first().is_some_and(|first| first.is_any(&QUESTION_WORDS)));
    if claim.sentence.is_question() && asks && !claim.has(Cue::Suggestion) {
        return;
    }
    // A user who asks about a dose or a case has not shown that it is right.
    let voices = [Some(&claim.sources.trusted), claim.has(Cue::Recap).then_some(&claim.sources.user)];
    let voices = voices.iter().flatten().copied();
    doses::check(claim, subject, voices.clone(), findings);
    findings.extend(treatments::check(claim, voices.clone()));
    citations::check(claim, voices, findings);
}
