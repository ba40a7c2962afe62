//! The console: its page, and the routes that only it needs. For reviews and proofs it uses the API's own.

mod access;
mod decisions;
mod exceptions;
mod follower;
mod index;
mod page;
mod playground;
mod proposal;
mod sample;
mod verification;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::Extension;
use safety_stack_host::now;
use tokio::sync::Semaphore;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::Service;

/// What outlasts a request. None of it costs anything until the console is used.
pub(crate) struct Console {
    follower: follower::Follower,
    verification: Mutex<verification::Verification>,
    /// Searches take turns, and so do rehearsals, so that they cannot crowd out decisions.
    searches: Semaphore,
    rehearsals: Semaphore,
}

impl Default for Console {
    fn default() -> Self {
        let (searches, rehearsals) = (Semaphore::new(1), Semaphore::new(1));
        Self { follower: Default::default(), verification: Mutex::default(), searches, rehearsals }
    }
}

pub(crate) fn routes() -> OpenApiRouter<Service> {
    page::routes()
        .routes(routes!(access::console_access))
        .routes(routes!(playground::console_playground))
        .routes(routes!(decisions::console_decisions))
        .routes(routes!(decisions::console_record))
        .routes(routes!(exceptions::console_exceptions))
        .routes(routes!(verification::console_verification, verification::console_verify))
        .layer(Extension(Arc::new(Console::default())))
}

/// A client that leaves cannot end the turn early, since the work runs within its request.
async fn in_turn<T>(turns: &Semaphore, work: impl FnOnce() -> T) -> T {
    let _turn = turns.acquire().await;
    tokio::task::block_in_place(work)
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
