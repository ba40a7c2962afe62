//! Prints each result as it comes, since loading a model can take minutes.

use std::process::ExitCode;

use anstyle::Style;

use crate::output::print;
use crate::render::{BAD, GOOD, harmless_lines};

#[derive(Default)]
pub struct Checklist {
    failures: usize,
    output_error: Option<anyhow::Error>,
}

impl Checklist {
    pub fn pass(&mut self, subject: &str, detail: &str) {
        self.line(GOOD, "ok", subject, detail);
    }

    pub fn skip(&mut self, subject: &str, why: &str) {
        self.line(Style::new(), "skip", subject, why);
    }

    pub fn fail(&mut self, subject: &str, problem: &str, fix: &str) {
        self.failures += 1;
        self.line(BAD, "FAIL", subject, problem);
        self.line(Style::new(), "", "", &format!("Fix: {fix}"));
    }

    pub fn finish(self) -> anyhow::Result<ExitCode> {
        self.output_error.map_or(Ok(()), Err)?;
        print(&match self.failures {
            0 => "\nAll checks passed.\n".into(),
            1 => "\n1 check failed.\n".into(),
            failures => format!("\n{failures} checks failed.\n"),
        })?;
        Ok(if self.failures == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }

    fn line(&mut self, style: Style, mark: &str, subject: &str, detail: &str) {
        if let Err(error) = print(&format!("{style}{mark:4}{style:#}  {subject:17}  {}\n", harmless_lines(detail))) {
            self.output_error = Some(error);
        }
    }
}
