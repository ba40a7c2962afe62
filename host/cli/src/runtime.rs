//! For commands that are not asynchronous themselves.

use tokio::runtime;

/// Runs one future on this thread, and does not wait for work that it abandons.
pub fn block_on<T>(future: impl Future<Output = T>) -> anyhow::Result<T> {
    let runtime = runtime::Builder::new_current_thread().enable_all().build()?;
    let output = runtime.block_on(future);
    runtime.shutdown_background();
    Ok(output)
}
