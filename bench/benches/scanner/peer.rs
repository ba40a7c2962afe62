//! Native Hyperscan, when the `hyperscan` feature is on.

use std::collections::BTreeSet;
use wasmtime::Result;

/// The patterns found in a text, and the microseconds that it took.
pub type Peer = Box<dyn Fn(&str) -> Result<(BTreeSet<u32>, f64)>>;

#[cfg(feature = "hyperscan")]
pub fn compile(regexes: &[String]) -> Result<Option<Peer>> {
    use hyperscan::{BlockDatabase, Builder, CompileFlags, Matching, Pattern, Patterns};

    // Reading UTF-8 costs Hyperscan time, so only the patterns that need it do.
    let flags = |regex: &str| {
        let needs_utf8 = !regex.is_ascii() || regex.contains(r"\p{") || regex.contains(r"\x{");
        let encoding = if needs_utf8 { CompileFlags::UTF8 } else { CompileFlags::empty() };
        CompileFlags::CASELESS | CompileFlags::MULTILINE | encoding
    };
    // Its word boundaries are ASCII already, and it lacks the syntax that asks for them.
    let regexes = Vec::from_iter(regexes.iter().map(|regex| regex.replace(r"(?-u:\b)", r"\b")));
    let patterns = regexes
        .iter()
        .enumerate()
        .map(|(id, regex)| Ok(Pattern { id: Some(id), ..Pattern::with_flags(regex.as_str(), flags(regex))? }));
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
