//! Waits between looks at a log that is followed.

use std::time::Duration;
use std::{io, thread};

use crate::runtime::block_on;

const LOOK_EVERY: Duration = Duration::from_millis(100);

/// False if the output has been closed, which on a quiet log no write would reveal.
pub fn wait_for_more() -> bool {
    let is_closed = block_on(async { tokio::time::timeout(LOOK_EVERY, output_closed()).await });
    match is_closed {
        Ok(Ok(Ok(()))) => return false,
        Ok(Err(_)) => {}
        // A file cannot be watched, and is never closed.
        Ok(Ok(Err(_))) | Err(_) => thread::sleep(LOOK_EVERY),
    }
    true
}

#[cfg(unix)]
async fn output_closed() -> io::Result<()> {
    use std::os::fd::AsFd;

    // Nothing is written through it, so the descriptor can stay blocking.
    let pipe = tokio::net::unix::pipe::Sender::from_owned_fd_unchecked(io::stdout().as_fd().try_clone_to_owned()?)?;
    while !pipe.ready(tokio::io::Interest::WRITABLE).await?.is_write_closed() {
        // This clears the readiness, so that the next wait is for a change.
        let _ = pipe.try_io(|| Err::<(), _>(io::ErrorKind::WouldBlock.into()));
    }
    Ok(())
}

#[cfg(not(unix))]
async fn output_closed() -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
