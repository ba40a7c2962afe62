//! Tries exceptions on a copy of a stack's policy.

use std::future::ready;
use std::num::NonZeroU16;

use safety_stack_engine::settings::{Environment, Exception};
use safety_stack_engine::{Call, Mode, Reply};

use crate::sandbox::Pool;
use crate::{BuildError, Decided, Input, Rejected, Stack, evaluation};

/// An engine of its own, with a stack's rules, patterns and constitutions. It asks no model or plugin and keeps
/// nothing, so its decisions must never be enforced.
pub struct Rehearsal {
    pool: Pool,
    request_bytes: usize,
}

impl Rehearsal {
    /// With these exceptions besides the stack's own. This blocks while the engine starts.
    pub fn of(stack: &Stack, exceptions: &[Exception]) -> Result<Self, BuildError> {
        let mut setup = stack.parts().0.clone();
        setup.plugins.clear();
        let settings = &mut setup.settings;
        settings.policy.exceptions.extend_from_slice(exceptions);
        (settings.environment, settings.offline) = (Environment::Development, true);
        (settings.sessions.lifetime_seconds, settings.reviews.lifetime_seconds) = (0, 0);
        settings.runtime.instances = Some(NonZeroU16::MIN);
        settings.plugins.clear();
        settings.policy.plugins.clear();
        settings.profiles.clear();
        Ok(Self { pool: Pool::start(&setup)?.0, request_bytes: stack.request_bytes() })
    }

    /// The decision's `hash` is that of a record that was thrown away.
    pub async fn judge(&self, input: Input) -> Result<Decided, Rejected> {
        evaluation::run(&self.pool, Mode::Check, input.within(self.request_bytes), |call| {
            Box::pin(ready(match call {
                Call::Audit(_) => Reply::Audit(Ok(())),
                _ => Reply::State(Err("a rehearsal makes no calls".into())),
            }))
        })
        .await
    }
}
