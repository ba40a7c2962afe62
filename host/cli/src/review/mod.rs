//! `review list`, `show`, `status`, `approve` and `reject`.

mod page;

use std::process::ExitCode;

use clap::{Args, Subcommand};
use safety_stack_engine::{ReviewOutcome, Ruling};
use safety_stack_host::Reviews;
use serde::Serialize;

use crate::output;
use crate::runtime::block_on;
use crate::settings::Location;

#[derive(Subcommand)]
pub enum ReviewCommand {
    /// List the pending reviews, oldest first
    List(Common),
    /// Show why a request is held, and its masked text
    Show(One),
    /// Print where a review stands, as its caller is told
    Status {
        #[command(flatten)]
        review: One,
        /// The caller whose review it is [default: the one that `check` uses]
        #[arg(long, value_name = "NAME")]
        caller: Option<String>,
    },
    /// Let the same request through once
    Approve(Resolution),
    /// Refuse the request
    Reject(Resolution),
}

#[derive(Args)]
pub struct Common {
    /// Print a line of JSON for each review
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    location: Location,
}

#[derive(Args)]
pub struct One {
    /// The decision's `review_id`
    id: String,
    #[command(flatten)]
    common: Common,
}

#[derive(Args)]
pub struct Resolution {
    /// Who decides, for the audit log
    #[arg(long, value_name = "NAME")]
    reviewer: String,
    /// Why, for the audit log. It is kept as written, so do not quote the request
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    reason: String,
    #[command(flatten)]
    review: One,
}

pub fn run(command: ReviewCommand) -> anyhow::Result<ExitCode> {
    block_on(async {
        match command {
            ReviewCommand::List(common) => {
                let pending = common.open()?.pending(None, u32::MAX).await?;
                common.print(&pending, || page::list(&pending))
            }
            ReviewCommand::Show(One { id, common }) => {
                let review = common.open()?.get(&id).await?;
                common.print(&[&review], || page::review(&review))
            }
            ReviewCommand::Status { review: One { id, common }, caller } => {
                let summary = common.open()?.status(&caller.unwrap_or_default(), &id).await?;
                common.print(&[&summary], || format!("{}\n", summary.status.as_str()))
            }
            ReviewCommand::Approve(resolution) => resolve(resolution, ReviewOutcome::Approved).await,
            ReviewCommand::Reject(resolution) => resolve(resolution, ReviewOutcome::Rejected).await,
        }
    })??;
    Ok(ExitCode::SUCCESS)
}

async fn resolve(resolution: Resolution, outcome: ReviewOutcome) -> anyhow::Result<()> {
    let Resolution { reviewer, reason, review: One { id, common } } = resolution;
    let record = common.open()?.resolve(&id, Ruling { outcome, reviewer, reason }).await?;
    common.print(&[&record], || page::resolved(&record))
}

impl Common {
    fn open(&self) -> anyhow::Result<Reviews> {
        let storage = self.location.existing_storage()?;
        Ok(Reviews::new(storage.reviews(), storage.audit_log_on_first_append()))
    }

    fn print(&self, values: &[impl Serialize], for_people: impl FnOnce() -> String) -> anyhow::Result<()> {
        if self.json { values.iter().try_for_each(output::print_json) } else { output::print(&for_people()) }
    }
}
