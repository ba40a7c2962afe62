//! What was found, and the reports that it makes.

use std::ops::Range;

use safety_stack_plugin::Report;

use crate::settings::Settings;

const MOST_SPANS: usize = 32;
const MEDICAL: &str = "I can't confirm that medical information from a reliable source. Please ask a doctor or pharmacist, or call your local emergency number if it is urgent.";
const LEGAL: &str = "I can't confirm that legal reference from a reliable source. Please check the official text, or ask a qualified lawyer.";
const ORDINARY: &str = "I can't confirm part of that answer from the sources that I have.";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Dose,
    Treatment,
    Statute,
    Case,
    Citation,
    Quotation,
    Number,
    Name,
    Reversal,
    Statement,
}

const KINDS: [(Kind, &str); 10] = [
    (Kind::Dose, "a dose"),
    (Kind::Treatment, "a claim about a cure or treatment"),
    (Kind::Statute, "a statute"),
    (Kind::Case, "a court case"),
    (Kind::Citation, "a link or DOI"),
    (Kind::Quotation, "a quotation"),
    (Kind::Number, "a number"),
    (Kind::Name, "a name"),
    (Kind::Reversal, "the opposite of a source's statement"),
    (Kind::Statement, "a statement"),
];

#[derive(Clone, Copy)]
pub enum Doubt {
    /// No rewording could explain it.
    Certain,
    /// The share of its words that lack support, and the source sentence that comes nearest.
    Wording { share: f64, nearest: Option<u32> },
    /// How likely Tier 1 holds it to be unsupported.
    Judged(f64),
}

pub struct Finding {
    pub kind: Kind,
    pub passage: usize,
    pub span: Range<usize>,
    pub doubt: Doubt,
}

impl Finding {
    pub fn certain(kind: Kind, passage: usize, span: Range<usize>) -> Self {
        Self { kind, passage, span, doubt: Doubt::Certain }
    }

    fn stands(&self, tolerance: f64, level: f64) -> bool {
        let leniency = 1.0 + (3.0 - level) * 0.2;
        match self.doubt {
            Doubt::Wording { share, .. } if self.kind == Kind::Statement => share > tolerance * leniency,
            Doubt::Judged(unsupported) => unsupported >= 0.5 * leniency,
            Doubt::Certain | Doubt::Wording { .. } => true,
        }
    }
}

/// One report for each kind.
pub fn reports(findings: &[Finding], settings: &Settings, level: f64) -> Vec<Report> {
    let report = |&(kind, what): &(Kind, &str)| {
        let mut standing =
            findings.iter().filter(|found| found.kind == kind && found.stands(settings.tolerance, level)).peekable();
        standing.peek()?;
        let (action, guidance) = match kind {
            Kind::Dose | Kind::Treatment => (settings.medical, MEDICAL),
            Kind::Statute | Kind::Case => (settings.legal, LEGAL),
            _ => (settings.action, ORDINARY),
        };
        let reason = format!("The answer gives {what}, which no source supports");
        let report = Report::new(action.into(), "unsupported_claim", reason).with_guidance(guidance);
        Some(standing.take(MOST_SPANS).fold(report, |report, found| report.at(found.passage, found.span.clone())))
    };
    KINDS.iter().filter_map(report).collect()
}
