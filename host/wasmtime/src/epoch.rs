//! The clock that the deadlines of the engine and of plugins run on.

use std::thread;
use std::time::Duration;

use wasmtime::Engine;

/// Advances the epoch for as long as the process lives.
pub fn start_clock(wasmtime: Engine, tick_ms: u32) -> std::io::Result<()> {
    let tick = move || {
        loop {
            thread::sleep(Duration::from_millis(tick_ms.into()));
            wasmtime.increment_epoch();
        }
    };
    thread::Builder::new().name("sandbox-clock".into()).spawn(tick).map(drop)
}
