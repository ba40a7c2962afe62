//! `cargo xtask`: the commands that test and lint this workspace.

mod bench;
mod conformance;
mod dist;
mod lint;
mod node;
mod ollama;
mod process;
mod system;
mod test;
mod test_model;

use std::env;
use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::Result;

const USAGE: &str = "\
Usage: cargo xtask COMMAND

  test [--no-ollama] [ARGS...]  Run every test; ARGS go to `cargo test`.
                                --no-ollama skips the tests that need Ollama, another program or `dist`.
  ollama COMMAND...             Run COMMAND with a real Ollama at $SAFETY_STACK_TEST_OLLAMA.
  conformance [CORPORA]         Run tests/cases on every host, and compare Node with the binary on
                                5,000 rows: of the JSONL files in CORPORA, or of training/examples.
  bench [NAME] CORPORA [ARGS...]
                                Time every feature through every interface beside the peers, or run
                                another benchmark of docs/benchmarks.md.
  dist [PART...]                Build what users install, under target/dist.
  lint                          Check formatting, and run clippy (natively and for WebAssembly), ruff, mypy,
                                oxlint and tsc.

Ollama and a small model (about 350 MB) are installed once, into your cache directory.
That needs curl, and micromamba, mamba or conda. Python tools are installed there too, from PyPI.
The JavaScript parts need Node 20.19 or later, and install npm packages into node_modules.";

fn main() -> ExitCode {
    let arguments: Vec<OsString> = env::args_os().skip(1).collect();
    dispatch(&arguments).unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::FAILURE
    })
}

fn dispatch(arguments: &[OsString]) -> Result<ExitCode> {
    let command = arguments.first().and_then(|word| word.to_str());
    match (command, arguments.get(1..).unwrap_or_default()) {
        (Some("test"), arguments) => test::run(arguments),
        (Some("ollama"), [program, arguments @ ..]) => {
            test_model::serve()?.run_beside(process::command(program).args(arguments))
        }
        (Some("conformance"), corpora @ ([] | [_])) => conformance::run(corpora.first()),
        (Some("bench"), arguments @ [_, ..]) => bench::run(arguments),
        (Some("dist"), parts) => dist::run(parts).map(|()| ExitCode::SUCCESS),
        (Some("lint"), []) => lint::run().map(|()| ExitCode::SUCCESS),
        (Some("help" | "--help" | "-h"), _) => {
            println!("{USAGE}");
            Ok(ExitCode::SUCCESS)
        }
        _ => {
            eprintln!("{USAGE}");
            Ok(ExitCode::from(2))
        }
    }
}
