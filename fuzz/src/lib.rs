//! Properties that the engine's readers keep on any input. `README.md` says how to look for exceptions.
#![allow(clippy::indexing_slicing, clippy::panic, clippy::unwrap_used, reason = "a panic is how a finding is reported")]

mod fixtures;
mod host;
mod input;
mod mutation;
mod targets;

pub use mutation::Mutator;
pub use targets::{TARGETS, Target};

#[cfg(test)]
mod tests {
    use super::{Mutator, TARGETS};

    const ROUNDS: usize = 300;

    #[test]
    fn every_property_holds_on_the_seeds_and_near_them() {
        for target in TARGETS {
            let (seeds, mut random) = ((target.seeds)(), fastrand::Rng::with_seed(1));
            let mutator = Mutator::new(&seeds);
            let changed = (0..ROUNDS).map(|_| {
                let seed = &seeds[random.usize(..seeds.len())];
                mutator.mutate(seed, random.u64(..), |bytes| bytes.truncate(random.usize(..=bytes.len())))
            });
            for input in seeds.iter().cloned().chain(changed) {
                let outcome = std::panic::catch_unwind(|| (target.check)(&input));
                assert!(outcome.is_ok(), "{}: {}", target.name, input.escape_ascii());
            }
        }
    }
}
