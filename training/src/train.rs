//! Trains the classifier and prints its figures on sources that were left out.
//!
//! `cargo run --release -p safety-stack-training --example train -- CORPORA [SEED]`

mod concepts;
mod data;
mod learner;
mod validation;

use anyhow::{Context, Result};
use safety_stack_classifier::{Concepts, Model};
use std::path::Path;

fn main() -> Result<()> {
    let mut arguments = std::env::args().skip(1);
    let corpora = arguments.next().context("name the folder of corpora: train CORPORA [SEED]")?;
    let seed = arguments.next().map_or(Ok(1), |seed| seed.parse()).context("the seed must be a whole number")?;
    let here = Path::new(env!("CARGO_MANIFEST_DIR"));

    let table = concepts::table(include_str!("../concepts.txt"))?;
    let (concepts, _) = Concepts::decode(&table).context("the concepts do not fill their table")?;
    let sets = data::read(corpora.as_ref(), &here.join("examples"))?;

    let left_out = validation::leave_out(&sets, &table, seed)?;
    let cuts = left_out.cuts();
    left_out.print(cuts)?;

    let [user, tool] = learner::learn(sets.iter().flat_map(|set| &set.lessons), concepts, seed);
    let [user_cuts, tool_cuts] = cuts;
    let path = here.join("../engine/classifier/weights.bin");
    let packed =
        safety_stack_classifier::packing::pack(Model::encode(&table, [(user_cuts, &user), (tool_cuts, &tool)]));
    std::fs::write(&path, packed.context("the weights do not fill their tables")?)
        .with_context(|| format!("writing {}", path.display()))
}
