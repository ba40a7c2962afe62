//! `constitution calibrate`: fits weights and thresholds, and tests them on rows that it did not fit.

mod cache;
mod fit;
mod labelled;
mod present;
mod report;
mod reviewed;
mod sample;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;

use crate::output;
use crate::settings::StackArguments;
use present::Present;

#[derive(Args)]
pub struct CalibrateArguments {
    /// A labelled row a line, as for `eval`
    #[arg(value_name = "FILE", required_unless_present = "reviews")]
    files: Vec<PathBuf>,
    /// Learn from the audit log's resolved reviews, in place of files
    #[arg(long, conflicts_with = "files")]
    reviews: bool,
    /// Print the report as one line of JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    stack: StackArguments,
}

pub fn run(arguments: CalibrateArguments) -> anyhow::Result<ExitCode> {
    let settings = arguments.stack.settings()?;
    let present = Present::of(&settings)?;
    let report = if arguments.reviews {
        reviewed::calibrate(&arguments.stack.location.storage()?, &present)?
    } else {
        labelled::calibrate(&arguments.files, &settings, &present.priors)?
    };
    if arguments.json {
        output::print_json(&report)?;
    } else {
        output::print(&report.page())?;
    }
    Ok(ExitCode::SUCCESS)
}

/// The rows to fit, and every third one, which is held out.
fn split<T>(rows: &[T]) -> (Vec<&T>, Vec<&T>) {
    (rows.chunks(3).flat_map(|three| three.iter().take(2)).collect(), rows.iter().skip(2).step_by(3).collect())
}
