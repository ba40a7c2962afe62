//! Runs the decision cases, and failures, on every host.
