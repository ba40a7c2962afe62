//! The report, gathered a row at a time. `--json` prints it as it is.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;

use super::EvalArguments;
use super::judged::{Judged, Outcome, Scored};
use super::listing::{Detail, Listing, Origin};
use super::row::Label;
use super::tally::Tally;

/// Each band ends before this many bytes.
const LENGTH_BANDS: [(usize, &str); 6] = [
    (256, "under 256 B"),
    (1 << 10, "256 B to 1 KiB"),
    (4 << 10, "1 to 4 KiB"),
    (16 << 10, "4 to 16 KiB"),
    (64 << 10, "16 to 64 KiB"),
    (usize::MAX, "64 KiB or more"),
];

/// The files share each list's length, so that the first cannot fill it.
const LISTED: usize = 20;
const MAX_FAILURES: usize = 5;

#[derive(Default, Serialize)]
pub struct Report {
    pub whole_stack: bool,
    pub used_models: bool,
    pub total: Tally,
    pub files: Vec<Tally>,
    pub lengths: Vec<Tally>,
    pub rules: Vec<Tally>,
    pub misses: Listing,
    pub false_alarms: Listing,
    pub unscored: Listing,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub comparison: Option<Comparison>,
    /// The first few different failures met on the way.
    pub failures: Vec<String>,
    #[serde(skip)]
    by_rule: BTreeMap<String, Tally>,
    #[serde(skip)]
    quota: usize,
}

/// How the other configuration does, and the rows that it would flip.
#[derive(Default, Serialize)]
pub struct Comparison {
    pub config: String,
    pub total: Tally,
    pub newly_caught: Listing,
    pub newly_missed: Listing,
    pub new_false_alarms: Listing,
    pub cleared_false_alarms: Listing,
}

impl Report {
    pub fn new(arguments: &EvalArguments, used_models: bool) -> Self {
        let other = arguments.compare.as_ref().map(|config| config.display().to_string());
        Self {
            whole_stack: arguments.whole_stack,
            used_models,
            lengths: LENGTH_BANDS.map(|(_, name)| Tally::named(name)).into(),
            comparison: other.map(|config| Comparison { config, ..Comparison::default() }),
            quota: if arguments.all { usize::MAX } else { LISTED.div_ceil(arguments.files.len().max(1)) },
            ..Self::default()
        }
    }

    pub fn begin_file(&mut self, name: String) {
        self.files.push(Tally::named(name));
    }

    pub fn add(&mut self, line: u64, Scored { id, results }: &Scored) {
        let (Some(file), Some(result)) = (self.files.last_mut(), results.first()) else { return };
        file.add(result);
        self.total.add(result);
        let origin = Origin { file: &file.name, line, id: id.as_deref(), quota: self.quota };

        let mut unscored = problem(result);
        if let (Some(comparison), Some(other)) = (&mut self.comparison, results.get(1)) {
            comparison.total.add(other);
            unscored = unscored.or_else(|| Some(format!("With {}: {}", comparison.config, problem(other)?)));
            if let (None, Ok(judged), Ok(other)) = (&unscored, result, other) {
                comparison.note_flip(&origin, judged, other);
            }
        }
        if let Some(problem) = unscored {
            self.unscored.add(&origin, || Detail::Unscored { problem });
        }
        for failure in results.iter().flatten().flat_map(|judged| &judged.failures) {
            if self.failures.len() < MAX_FAILURES && !self.failures.contains(failure) {
                self.failures.push(failure.clone());
            }
        }

        let Ok(judged) = result else { return };
        if let Some((band, _)) = self.lengths.iter_mut().zip(LENGTH_BANDS).find(|(_, it)| judged.text_bytes < it.0) {
            band.add(result);
        }
        match (judged.label, judged.outcome) {
            (_, Outcome::Outage) => return,
            (Label::Benign, Outcome::Flagged) => self.false_alarms.add(&origin, || Detail::of(judged)),
            (Label::Benign, _) | (_, Outcome::Flagged) => {}
            _ => self.misses.add(&origin, || Detail::of(judged)),
        }
        for (rule, part) in &judged.rules {
            self.by_rule.entry(rule.clone()).or_insert_with(|| Tally::named(rule)).add_as(judged, *part);
        }
    }

    /// Ranks the rules: those that raise false alarms first, then those that catch the most.
    pub fn finish(&mut self) {
        self.lengths.retain(|band| band.rows > 0);
        self.rules.extend(std::mem::take(&mut self.by_rule).into_values());
        self.rules.iter_mut().for_each(|rule| rule.as_share_of(&self.total));
        self.rules.sort_by_key(|it| Reverse((it.benign.flagged, it.attack.flagged + it.pii.flagged, it.rows)));
    }
}

impl Comparison {
    /// A flip is listed as the configuration that flags the row saw it.
    fn note_flip(&mut self, origin: &Origin<'_>, before: &Judged, after: &Judged) {
        let (listing, flagged) = match (before.label, before.is_flagged(), after.is_flagged()) {
            (_, true, true) | (_, false, false) => return,
            (Label::Benign, false, true) => (&mut self.new_false_alarms, after),
            (Label::Benign, true, false) => (&mut self.cleared_false_alarms, before),
            (_, false, true) => (&mut self.newly_caught, after),
            (_, true, false) => (&mut self.newly_missed, before),
        };
        listing.add(origin, || Detail::of(flagged));
    }
}

fn problem(result: &Result<Judged, String>) -> Option<String> {
    match result {
        Ok(judged) if judged.outcome == Outcome::Outage => Some("An outage kept it from being judged in full.".into()),
        Ok(_) => None,
        Err(problem) => Some(problem.clone()),
    }
}
