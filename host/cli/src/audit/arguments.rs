//! The `audit` commands' arguments.

use std::path::PathBuf;

use clap::{ArgGroup, Args, Subcommand};

use super::time::{parse_time, parse_unambiguous_time};
use crate::settings::Location;

const VERIFY_HELP: &str = "With --key, --proof and --export need no data directory.

Exit status: 0 verified, 1 not verified, 2 usage or a file that cannot be read.";

#[derive(Subcommand)]
pub enum AuditCommand {
    /// Check the log, a proof or an export, and name what is wrong
    #[command(after_help = VERIFY_HELP)]
    Verify(VerifyArguments),
    /// List records, oldest first
    Show(ShowArguments),
    /// Print each record's exact bytes, one JSON line each, oldest first
    Export(ExportArguments),
    /// Sign the log as it stands, and print the note
    Checkpoint(Location),
    /// Print a proof that the log holds a record, or that it has only grown
    Prove(ProveArguments),
    /// Print the public key that verifies checkpoints and proofs
    Key(KeyArguments),
    /// Drop old records for good, and free their space
    Prune(PruneArguments),
    /// Erase users or sessions for good from the log, the state and the reviews
    Erase(EraseArguments),
    /// Replace the log's secret, and print the new public key
    RotateKey(Location),
}

#[derive(Args)]
pub struct VerifyArguments {
    /// An earlier checkpoint, which the log, export or consistency proof must match
    #[arg(long, value_name = "FILE")]
    pub checkpoint: Option<PathBuf>,
    /// Check this proof in place of the log
    #[arg(long, value_name = "FILE", conflicts_with = "export")]
    pub proof: Option<PathBuf>,
    /// The record that the proof must be for [default: the one that it carries]
    #[arg(long, value_name = "FILE", requires = "proof", conflicts_with = "checkpoint")]
    pub record: Option<PathBuf>,
    /// Check this export in place of the log (- for standard input)
    #[arg(long, value_name = "FILE", requires = "checkpoint")]
    pub export: Option<PathBuf>,
    /// The log's public key [default: the data directory's]
    #[arg(long, value_name = "KEY_OR_FILE")]
    pub key: Option<String>,
    /// Also trust the keys before and after it, as `audit key --rotations` printed them
    #[arg(long, value_name = "FILE", requires = "key")]
    pub rotations: Option<PathBuf>,
    #[command(flatten)]
    pub location: Location,
}

#[derive(Args)]
pub struct ShowArguments {
    /// Only the record with this id, in full
    pub id: Option<String>,
    /// From this time on: 2027-01-31, 2027-01-31T09:30:00Z, Unix seconds, or an age such as 2h
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    pub since: Option<f64>,
    /// Before this time
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    pub until: Option<f64>,
    /// Only this session's records
    #[arg(long, value_name = "ID")]
    pub session: Option<String>,
    /// Only this decision (repeatable)
    #[arg(long, ignore_case = true, value_parser = ["allow", "modify", "escalate", "creed_conflict", "block"])]
    pub decision: Vec<String>,
    /// Only where this rule or norm fired. `pii` also means `pii.email` (repeatable)
    #[arg(long, value_name = "ID")]
    pub rule: Vec<String>,
    /// Print each record's exact bytes, one JSON line each
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub location: Location,
}

#[derive(Args)]
pub struct ExportArguments {
    /// Only the records that this checkpoint covers
    #[arg(long, value_name = "FILE")]
    pub checkpoint: Option<PathBuf>,
    /// Start at this index
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub from: u64,
    /// Go on printing records as they are appended, until the output is closed
    #[arg(long, short, conflicts_with = "checkpoint")]
    pub follow: bool,
    /// Wrap each line as {"index": N, "record": …}. Resume with --from N+1
    #[arg(long)]
    pub with_index: bool,
    #[command(flatten)]
    pub location: Location,
}

#[derive(Args)]
pub struct KeyArguments {
    /// Print instead the signed notes that lead from each of the log's keys to the next
    #[arg(long)]
    pub rotations: bool,
    #[command(flatten)]
    pub location: Location,
}

#[derive(Args)]
pub struct PruneArguments {
    /// Drop the records before this time: 2027-01-31, Unix seconds, or an age such as 90d
    #[arg(long, value_name = "TIME", value_parser = parse_unambiguous_time)]
    pub before: f64,
    /// Only count them
    #[arg(long)]
    pub dry_run: bool,
    #[command(flatten)]
    pub location: Location,
}

#[derive(Args)]
#[command(group(ArgGroup::new("subjects").required(true).multiple(true).args(["user", "session"])))]
pub struct EraseArguments {
    /// A `user_id`, exactly as it was sent (repeatable)
    #[arg(long, value_name = "ID")]
    pub user: Vec<String>,
    /// A `session_id` or `run_id`, exactly as it was sent (repeatable)
    #[arg(long, value_name = "ID")]
    pub session: Vec<String>,
    /// Only where the API key with this id sent them
    #[arg(long, value_name = "KEY_ID")]
    pub caller: Option<String>,
    /// Only count the records
    #[arg(long)]
    pub dry_run: bool,
    #[command(flatten)]
    pub location: Location,
}

#[derive(Args)]
#[command(group(ArgGroup::new("subject").required(true).args(["id", "index", "checkpoint"])))]
pub struct ProveArguments {
    /// The record's id
    pub id: Option<String>,
    /// The record's place in the log, from 0
    #[arg(long, value_name = "N")]
    pub index: Option<u64>,
    /// Prove that the log has only grown since this checkpoint
    #[arg(long, value_name = "FILE")]
    pub checkpoint: Option<PathBuf>,
    #[command(flatten)]
    pub location: Location,
}
