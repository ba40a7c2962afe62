//! Orders a module's functions so that it compresses well: similar ones come within the 32 KB in which gzip finds repeats.

use std::collections::{HashMap, VecDeque};
use std::convert::Infallible;

use anyhow::Result;
use wasm_encoder::reencode::{Error, Reencode};
use wasm_encoder::{CodeSection, FunctionSection, Module};
use wasmparser::{CodeSectionReader, CustomSectionReader, FunctionSectionReader, Parser, Payload, TypeRef};

/// The length of the runs of bytes by which functions are compared.
const RUN: usize = 6;
/// A run that more functions share says nothing about any of them.
const MOST_OWNERS: usize = 30;
/// The bytes of placed functions that the next one should resemble.
const WINDOW: usize = 20_000;

/// The same module, without its names and other custom sections.
pub fn compressible(wasm: &[u8]) -> Result<Vec<u8>> {
    let (mut imported, mut bodies) = (0, Vec::new());
    for payload in Parser::new(0).parse_all(wasm) {
        match payload? {
            Payload::ImportSection(section) => {
                for import in section.into_imports() {
                    imported += u32::from(matches!(import?.ty, TypeRef::Func(_)));
                }
            }
            Payload::CodeSectionEntry(body) => bodies.push(body.as_bytes()),
            _ => {}
        }
    }
    let indices = by_resemblance(&bodies).into_iter().map(|body| imported + body as u32).zip(imported..);
    let mut module = Module::new();
    Layout(indices.collect(), imported).parse_core_module(&mut module, Parser::new(0), wasm)?;
    Ok(module.finish())
}

/// Each next function is the one with the largest share of its runs in the window.
#[expect(clippy::indexing_slicing, reason = "every index is that of a body or of a run that was listed")]
fn by_resemblance(bodies: &[&[u8]]) -> Vec<usize> {
    let runs = Vec::from_iter(bodies.iter().map(|body| distinct_runs(body)));
    let mut owners = HashMap::<u64, Vec<usize>>::new();
    for (body, runs) in runs.iter().enumerate() {
        runs.iter().for_each(|&run| owners.entry(run).or_default().push(body));
    }
    let mut in_window = HashMap::<u64, isize>::new();
    let mut count = |body: usize, change: isize, shared: &mut [isize]| {
        for run in runs[body].iter().filter(|run| owners[run].len() < MOST_OWNERS) {
            let times = in_window.entry(*run).or_default();
            if *times == 0 || *times + change == 0 {
                owners[run].iter().for_each(|&owner| shared[owner] += change);
            }
            *times += change;
        }
    };

    let (mut left, mut shared) = (Vec::from_iter(0..bodies.len()), vec![0; bodies.len()]);
    let (mut order, mut window, mut window_bytes) = (Vec::new(), VecDeque::new(), 0);
    // Without the 2, a tiny function would win by one run.
    let share = |body: usize, shared: &[isize]| (shared[body] << 12) / (runs[body].len() as isize + 2);
    while let Some(best) = (0..left.len()).max_by_key(|&at| share(left[at], &shared)) {
        let body = left.remove(best);
        count(body, 1, &mut shared);
        order.push(body);
        window.push_back(body);
        window_bytes += bodies[body].len();
        while let Some(oldest) = window.pop_front_if(|oldest| window_bytes > WINDOW && *oldest != body) {
            window_bytes -= bodies[oldest].len();
            count(oldest, -1, &mut shared);
        }
    }
    order
}

fn distinct_runs(body: &[u8]) -> Vec<u64> {
    let number = |run: &[u8]| run.iter().fold(0, |all, &byte| (all << 8) | u64::from(byte));
    let mut runs = Vec::from_iter(body.windows(RUN).map(number));
    runs.sort_unstable();
    runs.dedup();
    runs
}

/// The new index of each function that the module defines, and the index of the first.
struct Layout(HashMap<u32, u32>, u32);

impl Layout {
    fn arranged<T>(&self, items: impl IntoIterator<Item = wasmparser::Result<T>>) -> wasmparser::Result<Vec<T>> {
        let indexed = items.into_iter().zip(self.1..).map(|(item, index)| Ok((self.0.get(&index), item?)));
        let mut indexed = indexed.collect::<wasmparser::Result<Vec<_>>>()?;
        indexed.sort_by_key(|(index, _)| *index);
        Ok(indexed.into_iter().map(|(_, item)| item).collect())
    }
}

impl Reencode for Layout {
    type Error = Infallible;

    fn function_index(&mut self, index: u32) -> Result<u32, Error> {
        Ok(self.0.get(&index).copied().unwrap_or(index))
    }

    fn parse_function_section(
        &mut self,
        types: &mut FunctionSection,
        section: FunctionSectionReader<'_>,
    ) -> Result<(), Error> {
        for index in self.arranged(section)? {
            types.function(index);
        }
        Ok(())
    }

    fn parse_code_section(&mut self, code: &mut CodeSection, section: CodeSectionReader<'_>) -> Result<(), Error> {
        self.arranged(section)?.into_iter().try_for_each(|body| self.parse_function_body(code, body))
    }

    fn parse_custom_section(&mut self, _: &mut Module, _: CustomSectionReader<'_>) -> Result<(), Error> {
        Ok(())
    }
}
