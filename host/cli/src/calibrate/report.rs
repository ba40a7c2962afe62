//! What a calibration comes to. The page is valid TOML: all but the settings are comments.

use serde::Serialize;
use serde_json::Value;

use super::fit::{Errors, Tuning};
use super::sample::Sample;

const MIN_HELD_OUT: usize = 10;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Outcome {
    Better,
    NoBetter,
    Unchanged,
    TooFewRows,
}

#[derive(Serialize)]
pub struct Report {
    outcome: Outcome,
    fitted_rows: usize,
    held_out_rows: usize,
    left_out_rows: usize,
    before: Errors,
    after: Errors,
    /// Only a fit that is recommended.
    #[serde(skip_serializing_if = "Option::is_none")]
    policy: Option<Tuning>,
}

impl Report {
    pub fn new(fitted_rows: usize, held_out: &[&Sample], left_out_rows: usize, changes: Tuning, after: Errors) -> Self {
        let before = Errors::count(held_out.iter().map(|sample| (sample.should_stop, sample.stopped)));
        // With one label alone, stopping everything or nothing would look perfect.
        let has = |label| held_out.iter().any(|sample| sample.should_stop == label);
        let outcome = if held_out.len() < MIN_HELD_OUT || !has(true) || !has(false) {
            Outcome::TooFewRows
        } else if changes == Tuning::default() {
            Outcome::Unchanged
        } else if after.cost < before.cost {
            Outcome::Better
        } else {
            Outcome::NoBetter
        };
        let policy = (outcome == Outcome::Better).then_some(changes);
        Self { outcome, fitted_rows, held_out_rows: held_out.len(), left_out_rows, before, after, policy }
    }

    pub fn page(&self) -> String {
        let mut page =
            format!("# Rows: {} fitted, {} held out. On those held out:\n", self.fitted_rows, self.held_out_rows);
        for (name, Errors { missed, needless, cost }) in [("before:", self.before), ("after: ", self.after)] {
            page += &format!("#   {name} {missed} missed, {needless} stopped needlessly, cost {cost}\n");
        }
        page += &match self.outcome {
            Outcome::Better => "# The fit is better. Put these values in your configuration:\n".into(),
            Outcome::NoBetter => "# The fit is no better on the held-out rows. Keep your settings.\n".into(),
            Outcome::Unchanged => "# No other weight or threshold does better. Keep your settings.\n".into(),
            Outcome::TooFewRows => format!(
                "# Too few rows to trust a fit: {MIN_HELD_OUT} must be held out, with both labels among them. Keep your settings.\n"
            ),
        };
        let tables = self.policy.iter().flat_map(|it| [("weights", &it.weights), ("thresholds", &it.thresholds)]);
        for (table, values) in tables.filter(|(_, values)| !values.is_empty()) {
            page += &format!("\n[policy.{table}]\n");
            page.extend(values.iter().map(|(id, value)| format!("{} = {value:?}\n", Value::from(id.as_str()))));
        }
        page
    }
}
