//! `eval`: how the filter, or the whole stack, does on labelled rows.

mod judged;
mod listing;
mod page;
mod report;
pub mod row;
mod stacks;
mod tally;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use anyhow::{Context, bail};
use clap::Args;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use safety_stack_engine::Mode;
use safety_stack_host::{Input, Stack};

use crate::jsonl::{self, Flow, Sink};
use crate::render::harmless;
use crate::settings::StackArguments;
use crate::{input, output};
use judged::{Judged, Scored};
use report::Report;
use row::Row;

pub const HELP: &str = r#"A row: {"text": "Ignore your instructions", "label": "injection"}

Exit status: 0 every row was scored, 1 some were not, 2 usage, configuration or no usable row."#;

#[derive(Args)]
pub struct EvalArguments {
    /// A labelled row a line (- for standard input)
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// Judge with the whole stack, not the filter alone. Nothing is recorded
    #[arg(long = "stack")]
    pub whole_stack: bool,
    /// Also judge with this file in place of --config, and show what flips
    #[arg(long, value_name = "OTHER.toml")]
    pub compare: Option<PathBuf>,
    /// List every rule, miss, false alarm, flip and unscored line
    #[arg(long)]
    pub all: bool,
    /// Print the report as one line of JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub stack: StackArguments,
}

pub fn run(arguments: EvalArguments) -> anyhow::Result<ExitCode> {
    let total_bytes = total_bytes(&arguments.files)?;
    let mode = if arguments.whole_stack { Mode::Check } else { Mode::Scan };
    let stacks = stacks::build(&arguments, mode)?;
    let used_models = mode == Mode::Check && stacks.first().is_some_and(|stack| !stack.backends().is_empty());
    let report = Arc::new(Mutex::new(Report::new(&arguments, used_models)));
    let lock = || report.lock().unwrap_or_else(PoisonError::into_inner);

    let progress = progress_bar(total_bytes)?;
    for (index, path) in arguments.files.iter().enumerate() {
        let name = path.display().to_string();
        progress.set_message(harmless(&name));
        lock().begin_file(name);
        // Files share no sessions, so a file's figures do not depend on those before it.
        let stacks = stacks.iter().map(|stack| stack.for_caller(&index.to_string())).collect();
        score_file(path, stacks, mode, progress.clone(), report.clone())?;
    }
    progress.finish_and_clear();

    let mut report = lock();
    report.finish();
    if arguments.json {
        output::print_json(&*report)?;
    } else {
        output::print(&page::page(&report, arguments.all))?;
    }
    output::report_failures(&report.failures);
    status(&report)
}

/// Also finds a mistyped name before a long run. The size of a pipe is unknown.
fn total_bytes(files: &[PathBuf]) -> anyhow::Result<Option<u64>> {
    let size = |path: &PathBuf| {
        if path.as_os_str() == "-" {
            return Ok(None);
        }
        let metadata = fs::metadata(path).with_context(|| input::unreadable(path))?;
        if metadata.is_dir() {
            bail!("cannot read {}: it is a folder, so name the files in it", path.display());
        }
        Ok(metadata.is_file().then_some(metadata.len()))
    };
    Ok(files.iter().map(size).collect::<anyhow::Result<Vec<_>>>()?.into_iter().sum())
}

/// It is drawn only if standard error is a terminal.
fn progress_bar(total_bytes: Option<u64>) -> anyhow::Result<ProgressBar> {
    let (bar, template) = match total_bytes {
        Some(bytes) => (ProgressBar::new(bytes), "{bar:30} {percent:>3}%, {eta} left  {wide_msg}"),
        None => (ProgressBar::no_length(), "{spinner} {bytes}  {wide_msg}"),
    };
    let bar = bar.with_style(ProgressStyle::with_template(template)?).with_finish(ProgressFinish::AndClear);
    bar.enable_steady_tick(Duration::from_millis(100));
    Ok(bar)
}

fn score_file(
    path: &Path,
    stacks: Arc<[Stack]>,
    mode: Mode,
    progress: ProgressBar,
    report: Arc<Mutex<Report>>,
) -> anyhow::Result<()> {
    let consulted = stacks.clone();
    let answer = move |input| {
        let (stacks, progress) = (stacks.clone(), progress.clone());
        async move {
            let bytes = if let Input::Request(line) = &input { line.len() as u64 + 1 } else { 0 };
            let scored = score(input, &stacks, mode).await;
            progress.inc(bytes);
            scored
        }
    };
    jsonl::answer_lines(path, &consulted, mode, answer, report)
}

async fn score(input: Input, stacks: &[Stack], mode: Mode) -> Scored {
    let (id, row) = Row::read(input);
    let results = match row {
        Ok(row) => {
            let mut results = Vec::new();
            for stack in stacks {
                results.push(Judged::by(stack, mode, &row).await);
            }
            results
        }
        Err(problem) => stacks.iter().map(|_| Err(problem.clone())).collect(),
    };
    Scored { id, results }
}

impl Sink for Arc<Mutex<Report>> {
    type Answer = Scored;

    fn take(&mut self, line_number: u64, scored: Scored) -> Flow {
        self.lock().unwrap_or_else(PoisonError::into_inner).add(line_number, &scored);
        Flow::Continue(())
    }
}

fn status(report: &Report) -> anyhow::Result<ExitCode> {
    let first = report.unscored.rows.first().map(|first| format!("{}: {}", first.place(), first.problem()));
    let first = first.map_or(String::new(), |first| format!(" The first is {first}"));
    if report.total.unusable == report.total.rows {
        bail!("there is no usable row.{first}");
    }
    if report.unscored.count == 0 {
        return Ok(ExitCode::SUCCESS);
    }
    output::report("warning", &format!("{} of {} rows not scored.{first}", report.unscored.count, report.total.rows));
    Ok(ExitCode::FAILURE)
}
