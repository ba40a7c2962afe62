//! Reads `concepts.txt`.

use anyhow::{Context, Result};
use safety_stack_classifier::{Channel, Concepts};

pub fn table(source: &str) -> Result<Vec<u8>> {
    let (mut stems, mut concept) = (Vec::new(), 0u8);
    for line in source.lines().filter(|line| !line.starts_with('#')) {
        if line.starts_with('[') {
            concept = concept.checked_add(1).context("there are over 255 concepts")?;
        } else {
            let firsts = line.split(' ').filter_map(|entry| crate::data::words(entry, Channel::User).first().copied());
            stems.extend(firsts.map(|word| (word.stem, concept)));
        }
    }
    Ok(Concepts::encode(stems))
}
