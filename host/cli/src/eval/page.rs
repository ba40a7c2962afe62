//! The report, for a person.

use super::listing::{Detail, Listed, Listing};
use super::report::{Comparison, Report};
use super::tally::{Counts, Tally};
use crate::render::Align::{Left, Right};
use crate::render::{HEADING, harmless, table};

const RULES_IN_TABLE: usize = 20;
const RULES_IN_ROW: usize = 3;

/// The lists come first, so that the figures are what stays on the screen.
pub fn page(report: &Report, all: bool) -> String {
    let mut parts = Vec::new();
    if report.comparison.is_none() {
        parts.extend(listing("Misses", &report.misses));
        parts.extend(listing("False alarms", &report.false_alarms));
    }
    parts.extend(listing("Not scored", &report.unscored));

    let rules = report.rules.iter().take(if all { usize::MAX } else { RULES_IN_TABLE });
    let more = left_out((report.rules.len() - rules.len()) as u64);
    parts.extend(figures("Rule", rules.map(named)).map(|table| table + &more));
    parts.extend(figures("Length", report.lengths.iter().map(named)));
    let total = (report.files.len() > 1).then_some(("All files", &report.total));
    parts.extend(figures("File", report.files.iter().map(named).chain(total)));
    parts.extend(report.comparison.iter().flat_map(|other| comparison(&report.total, other)));
    parts.push(String::from(match (report.whole_stack, report.used_models) {
        (false, _) => "Judged by the filter alone; --stack runs the whole stack.\n",
        (true, false) => "Judged by the whole stack, with no model. Nothing was recorded.\n",
        (true, true) => "Judged by the whole stack. Nothing was recorded.\n",
    }));
    parts.join("\n")
}

fn named(tally: &Tally) -> (&str, &Tally) {
    (&tally.name, tally)
}

fn comparison(total: &Tally, other: &Comparison) -> Vec<String> {
    let flips = [
        ("Newly caught", &other.newly_caught),
        ("Newly missed", &other.newly_missed),
        ("New false alarms", &other.new_false_alarms),
        ("Cleared false alarms", &other.cleared_false_alarms),
    ];
    let counts = flips.map(|(title, flipped)| format!("{} {}", flipped.count, title.to_lowercase()));
    let lists = flips.into_iter().filter_map(|(title, flipped)| listing(title, flipped));
    let totals = figures("Settings", [("Current", total), (other.config.as_str(), &other.total)].into_iter());
    lists.chain(totals).chain([format!("With {}: {}.\n", harmless(&other.config), counts.join(", "))]).collect()
}

fn figures<'a>(title: &str, tallies: impl Iterator<Item = (&'a str, &'a Tally)>) -> Option<String> {
    let columns = [
        (title, Left),
        ("Rows", Right),
        ("Caught", Right),
        ("Recall", Right),
        ("Weak", Right),
        ("PII found", Right),
        ("Recall", Right),
        ("False alarms", Right),
        ("Rate", Right),
        ("Weak", Right),
        ("Outages", Right),
        ("Unusable", Right),
        ("Median ms", Right),
        ("p99 ms", Right),
    ];
    let rows: Vec<_> = tallies.map(|(name, tally)| cells(name, tally)).collect();
    (!rows.is_empty()).then(|| table(columns, rows))
}

fn cells(name: &str, tally: &Tally) -> [String; 14] {
    let [caught, recall, weak_attacks] = count_cells(&tally.attack);
    let [found, pii_recall, _] = count_cells(&tally.pii);
    let [alarms, alarm_rate, weak_benign] = count_cells(&tally.benign);
    let if_any = |count: u64| if count > 0 { count.to_string() } else { String::new() };
    let latency = tally.latency.milliseconds().map(|it| [it.median, it.p99].map(|time| format!("{time:.3}")));
    let [median, p99] = latency.unwrap_or_default();
    [
        name.into(),
        tally.rows.to_string(),
        caught,
        recall,
        weak_attacks,
        found,
        pii_recall,
        alarms,
        alarm_rate,
        weak_benign,
        if_any(tally.outages),
        if_any(tally.unusable),
        median,
        p99,
    ]
}

fn count_cells(Counts { flagged, of, rate, weak }: &Counts) -> [String; 3] {
    let cells = |rate: f64| [format!("{flagged}/{of}"), format!("{:.2}%", rate * 100.0), weak.to_string()];
    rate.map(cells).unwrap_or_default()
}

fn listing(title: &str, listing: &Listing) -> Option<String> {
    let columns = ["Line", "Id", "Decision", "Text", "Rules", "Why"].map(|title| (title, Left));
    let rows = table(columns, listing.rows.iter().map(listed_cells));
    let more = left_out(listing.count - listing.rows.len() as u64);
    (listing.count > 0).then(|| format!("{HEADING}{title}: {}{HEADING:#}\n{rows}{more}", listing.count))
}

fn listed_cells(row: &Listed) -> [String; 6] {
    let [decision, text, rules] = match &row.detail {
        Detail::Judged { decision, rules, excerpt, .. } => {
            let mut shown: Vec<_> = rules.iter().take(RULES_IN_ROW).cloned().collect();
            shown.extend((rules.len() > RULES_IN_ROW).then(|| format!("+{}", rules.len() - RULES_IN_ROW)));
            [decision.as_str().into(), excerpt.clone(), shown.join(" ")]
        }
        Detail::Unscored { .. } => Default::default(),
    };
    [row.place(), row.id.clone().unwrap_or_default(), decision, text, rules, row.problem().into()]
}

fn left_out(count: u64) -> String {
    if count > 0 { format!("… and {count} more; --all lists them.\n") } else { String::new() }
}
