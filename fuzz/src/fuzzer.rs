//! Has libFuzzer run the target that `FUZZ_TARGET` names, after putting its seeds into `FUZZ_CORPUS`.
#![no_main]

use std::sync::LazyLock;
use std::{env, fs, process};

use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};
use safety_stack_fuzz::{Mutator, TARGETS, Target};

/// How much one mutation may add.
const ROOM: usize = 64;

static TARGET: LazyLock<&Target> = LazyLock::new(|| {
    let name = env::var("FUZZ_TARGET").unwrap_or_default();
    TARGETS.iter().find(|target| target.name == name).unwrap_or_else(|| {
        eprintln!("the targets are {:?}", Vec::from_iter(TARGETS.iter().map(|target| target.name)));
        process::exit(2)
    })
});
static MUTATOR: LazyLock<Mutator> = LazyLock::new(|| Mutator::new(&(TARGET.seeds)()));

fn write_seeds() -> std::io::Result<()> {
    let Ok(folder) = env::var("FUZZ_CORPUS") else { return Ok(()) };
    (TARGET.seeds)().iter().zip(1..).try_for_each(|(seed, number)| fs::write(format!("{folder}/seed-{number}"), seed))
}

fuzz_target!(init: assert!(write_seeds().is_ok(), "the corpus cannot be written"), |input: &[u8]| (TARGET.check)(input));

fuzz_mutator!(|buffer: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let changed = MUTATOR.mutate(buffer.get(..size).unwrap_or_default(), seed.into(), |bytes| {
        let size = bytes.len();
        bytes.resize(size + ROOM, 0);
        let size = fuzzer_mutate(bytes, size, size + ROOM);
        bytes.truncate(size);
    });
    buffer.iter_mut().take(max_size).zip(changed).map(|(slot, byte)| *slot = byte).count()
});
