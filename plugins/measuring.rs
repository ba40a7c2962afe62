//! What the plugins' benchmarks share.

use std::error::Error;
use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use safety_stack_plugin::{NoGrants, Plugin, Request, linked};
use serde::de::DeserializeOwned;

/// Any error ends a benchmark.
pub type Outcome<T = ()> = Result<T, Box<dyn Error>>;

/// The folder that the command line names.
pub fn corpora() -> Option<PathBuf> {
    std::env::args().skip(1).find(|argument| !argument.starts_with("--")).map(PathBuf::from)
}

/// The rows of `NAME.jsonl`.
pub fn rows<Row: DeserializeOwned>(corpora: &Path, name: &str) -> Outcome<Vec<Row>> {
    let path = corpora.join(format!("{name}.jsonl"));
    let text = std::fs::read_to_string(&path).map_err(|error| format!("{}: {error}", path.display()))?;
    Ok(serde_json::Deserializer::from_str(text.trim_start_matches('\u{feff}')).into_iter().collect::<Result<_, _>>()?)
}

/// How long a fresh copy of the plugin takes over `request`, with no grant.
pub fn median_time<P: Plugin>(prepared: &[u8], request: &Request, runs: usize) -> Outcome<Duration> {
    let mut times = Vec::new();
    for _ in 0..runs {
        let start = Instant::now();
        black_box(linked::inspect::<P>(prepared, request, &mut NoGrants)?);
        times.push(start.elapsed());
    }
    Ok(*times.select_nth_unstable(runs / 2).1)
}
