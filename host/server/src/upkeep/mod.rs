//! What the service does for its audit log, apart from any request.

mod announcing;
mod pruning;

use std::time::Duration;

use tokio::time::{sleep, timeout};

use crate::Service;

const LOOK_EVERY: Duration = Duration::from_millis(250);

impl Service {
    /// It never ends.
    pub async fn keep_up_log(&self) {
        tokio::join!(
            self.prune_hourly(),
            self.announce_escalations(),
            self.attend_own_log(),
            self.announce_left_logs()
        );
    }

    /// Ends early when another generation than this one is in force.
    async fn rest(&self, generation: u64, time: Duration) {
        let reloaded = async {
            while self.generation().number == generation {
                sleep(LOOK_EVERY).await;
            }
        };
        let _ = timeout(time, reloaded).await;
    }
}
