//! Times normalising and scanning inside WebAssembly, beside native Hyperscan.
//!
//! `cargo bench -p safety-stack-bench --bench scanner --features hyperscan -- CORPORA`

mod peer;

use peer::Peer;
use safety_stack_bench::guest::{self, Guest};
use safety_stack_bench::{median, texts};
use std::collections::BTreeSet;
use wasmtime::{Module, Result, ensure};

const KB: usize = 1024;

fn main() -> Result<()> {
    let module = guest::compile(env!("CARGO_TARGET_TMPDIR"))?;
    let sets = texts::sets()?;
    let [(_, ascii), ..] = &sets;

    println!("Median µs a document. \"Scan\" includes normalising.\n");
    println!("| Patterns | Text | Size | Normalise | Scan | Hyperscan |  Ratio |\n|---|---|---|---|---|---|---|");
    for extra in [0, 1000] {
        compare(&module, &texts::extra_patterns(ascii, extra), &sets)?;
    }
    Ok(())
}

fn compare(module: &Module, extra: &[String], sets: &[(&str, String)]) -> Result<()> {
    let shipped = safety_stack_filter::shipped_plans().into_iter().map(|(_, _, plan)| plan.regex().to_owned());
    let regexes: Vec<String> = shipped.chain(extra.iter().cloned()).collect();
    let peer = peer::compile(&regexes)?;
    let (mut scanner, mut normaliser) = (Guest::new(module)?, Guest::new(module)?);
    let (count, _) = scanner.time("new_scanner", &extra.join("\n"))?;
    ensure!(count as usize == regexes.len(), "the guest refused a pattern");

    for (name, text) in sets {
        // No engine sees a document twice.
        let (first, second) = text.split_at(text.floor_char_boundary(text.len() / 3));
        for (text, size) in [(first, KB), (second, 64 * KB)] {
            let (mut normalise, mut scan, mut native) = (vec![], vec![], vec![]);
            for document in texts::documents(text, size) {
                let (matches, micros) = scanner.time("scan", document)?;
                scan.push(micros);
                if let Some(peer) = &peer {
                    native.push(time_peer(peer, &mut scanner, matches, document)?);
                }
                normalise.push(normaliser.time("normalise", document)?.1);
            }
            let [normalise, scan, native] = [normalise, scan, native].map(median);
            println!(
                "| {count} | {name} | {} KB | {normalise:.1} | {scan:.1} | {native:.1} | {:.2} |",
                size / KB,
                scan / native
            );
        }
    }
    Ok(())
}

/// Also checks that both find the same patterns, on text that needs no folding beyond case.
fn time_peer(peer: &Peer, scanner: &mut Guest, matches: u32, document: &str) -> Result<f64> {
    let (theirs, micros) = peer(document)?;
    let ours: BTreeSet<u32> =
        (0..matches).map(|index| scanner.call("matched_pattern", index)).collect::<Result<_>>()?;
    ensure!(ours == theirs || !document.is_ascii(), "the guest found patterns {ours:?}, and Hyperscan {theirs:?}");
    Ok(micros)
}
