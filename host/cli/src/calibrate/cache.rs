//! Lets the runs of a calibration share models' verdicts, and nothing else.

use std::sync::Arc;

use safety_stack_engine::StateCall;
use safety_stack_host::{Started, State};

const VERDICT_KEYS: &str = "model:";

pub struct SharedVerdicts(pub Arc<dyn State>);

impl State for SharedVerdicts {
    fn apply(&self, caller: &str, call: StateCall) -> Started<Result<Vec<Vec<u8>>, String>> {
        let (StateCall::Get(key) | StateCall::Take(key) | StateCall::Push { key, .. }) = &call;
        self.0.apply(if key.starts_with(VERDICT_KEYS) { "" } else { caller }, call)
    }
}
