//! The VM's last act.

use crate::abi::{self, Level};
use crate::vm;

pub fn watch_for_panics() {
    // The panic's own message may quote a request.
    std::panic::set_hook(Box::new(|panic| {
        refuse_all(&format!(
            "safety-stack panicked at {}",
            panic.location().map(ToString::to_string).unwrap_or_default()
        ))
    }));
}

/// Envoy refuses a dead VM's stream at its next callback. One that waits for a call would get none until it timed out.
///
/// Allocates nothing, and does not return.
pub fn refuse_all(cause: &str) -> ! {
    abi::log(Level::Error, cause);
    vm::for_each_stream(|stream| {
        if !stream.is_in_callback.get() && !stream.has_ended() && abi::enter(stream.id).is_ok() {
            // Nothing is left to try if this fails.
            let _ = abi::respond(503, &[], &[]);
        }
    });
    std::process::abort()
}
