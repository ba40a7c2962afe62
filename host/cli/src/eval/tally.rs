//! Counts and latency for one group of rows, in constant memory.

use std::time::Duration;

use hdrhistogram::Histogram;
use serde::{Serialize, Serializer};

use super::judged::{Judged, Outcome};
use super::row::Label;

#[derive(Default, Serialize)]
pub struct Tally {
    #[serde(skip_serializing_if = "String::is_empty")]
    pub name: String,
    pub rows: u64,
    pub attack: Counts,
    pub pii: Counts,
    pub benign: Counts,
    pub outages: u64,
    pub unusable: u64,
    #[serde(rename = "latency_ms")]
    pub latency: Latency,
}

/// The rows with one kind of label.
#[derive(Default, Serialize)]
pub struct Counts {
    pub flagged: u64,
    pub of: u64,
    pub rate: Option<f64>,
    pub weak: u64,
}

impl Tally {
    pub fn named(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    pub fn add(&mut self, result: &Result<Judged, String>) {
        match result {
            Ok(judged) => self.add_as(judged, judged.outcome),
            Err(_) => {
                self.rows += 1;
                self.unusable += 1;
            }
        }
    }

    pub fn add_as(&mut self, judged: &Judged, outcome: Outcome) {
        self.rows += 1;
        if outcome == Outcome::Outage {
            self.outages += 1;
        } else {
            self.latency.record(judged.latency);
        }
        // An outage flatters neither rate: it is an attack that was not caught, but no benign row that passed.
        let counts = match judged.label {
            Label::Attack => &mut self.attack,
            Label::Pii => &mut self.pii,
            Label::Benign if outcome == Outcome::Outage => return,
            Label::Benign => &mut self.benign,
        };
        counts.flagged += u64::from(outcome == Outcome::Flagged);
        counts.weak += u64::from(outcome == Outcome::Weak);
        counts.out_of(counts.of + 1);
    }

    /// A rule's rates are shares of all rows, not of those on which it fired.
    pub fn as_share_of(&mut self, total: &Self) {
        self.attack.out_of(total.attack.of);
        self.pii.out_of(total.pii.of);
        self.benign.out_of(total.benign.of);
    }
}

impl Counts {
    fn out_of(&mut self, rows: u64) {
        self.of = rows;
        self.rate = (rows > 0).then(|| self.flagged as f64 / rows as f64);
    }
}

/// Nanoseconds, to within 1%.
#[derive(Default)]
pub struct Latency(Option<Histogram<u64>>);

#[derive(Serialize)]
pub struct Milliseconds {
    pub median: f64,
    pub p99: f64,
}

impl Latency {
    fn record(&mut self, latency: Duration) {
        if self.0.is_none() {
            self.0 = Histogram::new(2).ok();
        }
        if let Some(histogram) = &mut self.0 {
            // It grows to fit any value.
            let _ = histogram.record(latency.as_nanos() as u64);
        }
    }

    pub fn milliseconds(&self) -> Option<Milliseconds> {
        let histogram = self.0.as_ref()?;
        let at = |quantile| histogram.value_at_quantile(quantile) as f64 / 1e6;
        Some(Milliseconds { median: at(0.5), p99: at(0.99) })
    }
}

impl Serialize for Latency {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.milliseconds().serialize(serializer)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantiles_are_within_one_percent() {
        let mut latency = Latency::default();
        (1..=1000).for_each(|milliseconds| latency.record(Duration::from_millis(milliseconds)));
        let Milliseconds { median, p99 } = latency.milliseconds().unwrap();
        assert!((500.0..505.0).contains(&median) && (990.0..999.9).contains(&p99), "{median} {p99}");
    }
}
