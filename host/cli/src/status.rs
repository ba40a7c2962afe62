//! Exit statuses.

use std::process::ExitCode;

use safety_stack_host::{BuildError, Rejected, ReviewError, Verdict};

const USAGE_OR_CONFIGURATION: u8 = 2;
const NOT_RECORDED: u8 = 3;

pub fn of_verdict(verdict: Verdict) -> ExitCode {
    ExitCode::from(match verdict {
        Verdict::Allow => 0,
        Verdict::Modify => 10,
        Verdict::Escalate => 11,
        Verdict::Block => 12,
        Verdict::CreedConflict => 13,
    })
}

pub fn of_error(error: &anyhow::Error) -> ExitCode {
    let not_recorded =
        error.is::<Rejected>() || matches!(error.downcast_ref(), Some(BuildError::Storage(_) | BuildError::Sandbox(_)));
    let not_resolved = matches!(error.downcast_ref(), Some(ReviewError::NotRecorded(_) | ReviewError::NotApplied(_)));
    ExitCode::from(if not_recorded || not_resolved { NOT_RECORDED } else { USAGE_OR_CONFIGURATION })
}
