//! Calibration on files of labelled rows.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{Sender, channel};

use anyhow::{Context, ensure};
use safety_stack_engine::{Decision, Mode, Settings};
use safety_stack_host::{Input, Stack};

use super::cache::SharedVerdicts;
use super::fit::{Errors, Fit, HIGHEST_PRIOR, Tuning};
use super::report::Report;
use super::sample::{Sample, Values};
use super::split;
use crate::eval::row::{Label, Row};
use crate::jsonl::{self, Flow, Sink};
use crate::scratch::Scratch;
use crate::{decisions, input, output};

/// Whether a row should stop and each stack's decision on it, or why it cannot be used.
type Answer = Result<(bool, Vec<Decision>), String>;

pub fn calibrate(files: &[PathBuf], settings: &Settings, priors: &Values) -> anyhow::Result<Report> {
    for path in files {
        let metadata = path.metadata().with_context(|| input::unreadable(path))?;
        ensure!(metadata.is_file(), "cannot read {}: it must be a file, since it is read twice", path.display());
    }
    let mut scratch = Scratch::new()?;
    scratch.state = Arc::new(SharedVerdicts(scratch.state));
    let stack = |tuning: &Tuning| scratch.stack(tuning.laid_over(settings));
    // Only a weight above 1 brings a probability under its threshold to light.
    let highest = priors.keys().map(|id| (id.clone(), HIGHEST_PRIOR)).collect();
    let highest = Tuning { weights: highest, ..Tuning::default() };

    let (mut samples, mut lines, mut problems) = (Vec::new(), Vec::new(), Vec::new());
    judge(files, &[stack(&Tuning::default())?, stack(&highest)?], "fit", |place, answer| match answer {
        Ok((should_stop, decisions)) => {
            if let [present, observed] = decisions.as_slice() {
                let mut sample = Sample::new(should_stop, present, priors);
                sample.observe(observed, &highest.weights);
                samples.push(sample);
                lines.push(place);
            }
        }
        Err(problem) => problems.push(format!("{place}: {problem}")),
    })?;
    let first = problems.first().map_or(String::new(), |first| format!(" The first is {first}"));
    ensure!(!samples.is_empty(), "there is no usable row.{first}");
    if !problems.is_empty() {
        output::report("warning", &format!("rows left out: {}.{first}", problems.len()));
    }

    let (fitted_on, held_out) = split(&samples);
    let changes = Fit::new(&fitted_on, priors).changes();
    let mut outcomes: Vec<_> = held_out.iter().map(|sample| Ok((sample.should_stop, sample.stopped))).collect();
    if changes != Tuning::default() {
        let held_lines: HashSet<_> = split(&lines).1.into_iter().collect();
        outcomes.clear();
        // Every row runs, because a held-out one may continue the session of another.
        judge(files, &[stack(&changes)?], "test", |place, answer| {
            if held_lines.contains(&place) {
                let outcome = answer.map(|(should, made)| (should, made.iter().any(|made| made.decision.stops())));
                outcomes.push(outcome.map_err(|problem| anyhow::anyhow!("cannot test the fit: {place}: {problem}")));
            }
        })?;
        ensure!(outcomes.len() == held_out.len(), "cannot test the fit: the files changed while they were read");
    }
    let after = Errors::count(outcomes.into_iter().collect::<anyhow::Result<Vec<_>>>()?.into_iter());
    Ok(Report::new(fitted_on.len(), &held_out, problems.len(), changes, after))
}

/// Hands each line's answer to `take`, in order, with its file and line number.
fn judge(files: &[PathBuf], stacks: &[Stack], pass: &str, mut take: impl FnMut(String, Answer)) -> anyhow::Result<()> {
    for (file, path) in files.iter().enumerate() {
        // No run shares a session with another.
        let own = stacks.iter().enumerate().map(|(index, stack)| stack.for_caller(&format!("{pass}-{file}-{index}")));
        let own: Arc<[Stack]> = own.collect();
        let answer = move |input| answer(input, own.clone());
        let (sender, answers) = channel();
        jsonl::answer_lines(path, stacks, Mode::Check, answer, Answers(sender))?;
        answers.try_iter().for_each(|(line, answer)| take(format!("{}:{line}", path.display()), answer));
    }
    Ok(())
}

async fn answer(input: Input, stacks: Arc<[Stack]>) -> Answer {
    let row = Row::read(input).1?;
    if row.label == Label::Pii {
        return Err("The label `pii` does not say whether the row should stop.".into());
    }
    let mut decisions = Vec::new();
    for stack in stacks.iter() {
        let (decision, _) = decisions::judged(stack.check(Input::Request(row.request.clone())).await)?;
        if decisions::is_outage(&decision) {
            return Err(decision.rationale);
        }
        decisions.push(Decision { messages: None, ..decision });
    }
    Ok((row.label == Label::Attack, decisions))
}

struct Answers(Sender<(u64, Answer)>);

impl Sink for Answers {
    type Answer = Answer;

    fn take(&mut self, line_number: u64, answer: Answer) -> Flow {
        // The receiver outlives the run.
        let _ = self.0.send((line_number, answer));
        Flow::Continue(())
    }
}
