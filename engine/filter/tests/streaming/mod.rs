//! What a stream promises, for the property tests.

use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestCaseResult, TestRunner};
use safety_stack_filter::{Filter, Hit, Role, Stream};

/// It tries the same cases on every run.
pub fn runner(cases: u32, seed: u64) -> TestRunner {
    let rng_seed = RngSeed::Fixed(seed);
    TestRunner::new(ProptestConfig { cases, rng_seed, failure_persistence: None, ..ProptestConfig::default() })
}

/// In chunks of `size` characters, `text` gives the `expected` hits, and nothing is settled before its hit is given.
///
/// `after_chunk` gets each batch of hits, and returns those that count.
pub fn finds_in_chunks(
    filter: &mut Filter,
    (text, role, size): (&str, Role, usize),
    expected: &[Hit],
    after_chunk: impl Fn(&mut Filter, Vec<Hit>) -> Vec<Hit>,
) -> TestCaseResult {
    let (mut stream, mut hits) = (Stream::new(role), Vec::new());
    for chunk in text.chars().collect::<Vec<_>>().chunks(size) {
        let batch = filter.push(&mut stream, &String::from_iter(chunk));
        hits.extend(after_chunk(filter, batch));
        prop_assert!(text.is_char_boundary(stream.settled()));
        prop_assert!(expected.iter().skip(hits.len()).all(|hit| hit.span.start >= stream.settled()));
    }
    let batch = filter.finish(stream);
    hits.extend(after_chunk(filter, batch));
    prop_assert_eq!(hits.as_slice(), expected);
    Ok(())
}
