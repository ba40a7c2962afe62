//! Native Hyperscan, when the `hyperscan` feature is on.

use std::collections::BTreeSet;
use wasmtime::Result;

/// The patterns found in a text, and the microseconds that it took.
pub type Peer = Box<dyn Fn(&str) -> Result<(BTreeSet<u32>, f64)>>;

#[cfg(feature = "hyperscan")]
pub fn compile(regexes: &[String]) -> Result<Option<Peer>> {
    use hyperscan::{BlockDatabase, Builder, CompileFlags, Matching, Pattern, Patterns};

    let flags = CompileFlags::CASELESS | CompileFlags::MULTILINE;
    let patterns = regexes
        .iter()
        .enumerate()
        .map(|(id, regex)| Ok(Pattern { id: Some(id), ..Pattern::with_flags(regex.as_str(), flags)? }));
    let database: BlockDatabase = patterns.collect::<Result<Patterns>>()?.build()?;
    let scratch = database.alloc_scratch()?;
    Ok(Some(Box::new(move |text| {
        let mut found = Vec::with_capacity(1024);
        let start = std::time::Instant::now();
        database.scan(text, &scratch, |id, _, _, _| {
            found.push(id);
            Matching::Continue
        })?;
        let micros = start.elapsed().as_secs_f64() * 1e6;
        Ok((found.into_iter().collect(), micros))
    })))
}

#[cfg(not(feature = "hyperscan"))]
pub fn compile(_regexes: &[String]) -> Result<Option<Peer>> {
    Ok(None)
}
