//! `--jsonl`: prints each line's decision.

use std::io::{self, BufWriter, Stdout, Write};
use std::path::Path;

use anyhow::Context;
use safety_stack_engine::Mode;
use safety_stack_host::{Decided, Rejected, Stack, Verdict};

use super::{Flow, Sink, answer_lines};
use crate::decisions;
use crate::output::{report, write_line, written};

pub fn print_decisions(stack: Stack, mode: Mode, path: &Path) -> anyhow::Result<()> {
    let stacks = [stack.clone()];
    let decide = move |input| {
        let stack = stack.clone();
        async move { stack.evaluate(mode, input).await }
    };
    answer_lines(path, &stacks, mode, decide, Printer(BufWriter::with_capacity(64 << 10, io::stdout())))
}

struct Printer(BufWriter<Stdout>);

impl Sink for Printer {
    type Answer = Result<Decided, Rejected>;

    fn take(&mut self, line_number: u64, answer: Self::Answer) -> Flow {
        let decided = match answer.with_context(|| format!("line {line_number}")) {
            Ok(decided) => decided,
            Err(rejected) => return Flow::Break(Err(rejected)),
        };
        for failure in &decided.failures {
            report("warning", &format!("line {line_number}: {failure}"));
        }
        // Otherwise a file in the wrong format would look like a file of attacks.
        if decided.verdict == Verdict::Block
            && decided.failures.is_empty()
            && let Some(cause) = decisions::read(&decided).ok().as_ref().and_then(decisions::why_unread)
        {
            report("warning", &format!("line {line_number} was blocked unread: {cause}"));
        }
        go_on_after(write_line(&mut self.0, &decided.json))
    }

    fn flush(&mut self) -> Flow {
        go_on_after(self.0.flush())
    }
}

fn go_on_after(write: io::Result<()>) -> Flow {
    if write.is_ok() { Flow::Continue(()) } else { Flow::Break(written(write)) }
}
