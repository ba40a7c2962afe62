//! A prepared plugin, and the thread on which each attempt runs.
//!
//! Handing over to another thread takes longer than most attempts do. So one starts on the caller's thread, and if it
//! is not done in a moment it is made again on a thread of its own. An attempt has no effects, so that is harmless.

use std::num::{NonZeroU32, NonZeroUsize};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::thread::available_parallelism;
use std::time::{Duration, Instant};

use safety_stack_engine::SetupError;
use safety_stack_engine::plugin::{Attempt, Journal, Outcome};
use safety_stack_engine::settings::{PluginLimits, PluginSettings};
use tokio::sync::Semaphore;

use super::bindings::{each, types};
use super::code::{PluginCode, loading};
use super::instance::{self, Fault};
use super::runtime::{FREE_SLOTS, SLOTS};
use crate::{Plugin, Started};

const MOMENT_MS: NonZeroU32 = NonZeroU32::new(5).unwrap();
/// After an attempt that took longer, the next does not start on the caller's thread.
const QUICK: Duration = Duration::from_millis(2);
const QUICK_TEXT_BYTES: usize = 32 << 10;

/// A plugin with its settings, ready for [`StackBuilder::plugin`](crate::StackBuilder::plugin).
pub struct SandboxedPlugin(Arc<Prepared>);

struct Prepared {
    code: PluginCode,
    bytes: Vec<u8>,
    limits: PluginLimits,
    was_slow: AtomicBool,
    /// Keeps one plugin's slow attempts from taking every slot.
    threads: Arc<Semaphore>,
}

impl SandboxedPlugin {
    /// Loads the section's `path`, or else the shipped plugin of this name, and has it prepare its settings.
    pub fn load(name: &str, section: &PluginSettings) -> Result<Self, SetupError> {
        let code = PluginCode::of(name, section)?;
        let description = code.description();
        let mut needed = description.imports.iter().filter(|import| !description.optional_imports.contains(import));
        if let Some(missing) = needed.find(|import| !section.grants.contains(import)).map(|import| import.as_str()) {
            return Err(SetupError(format!(
                "the plugin `{name}` imports `{missing}`, which is not granted. If it may have that, add \"{missing}\" \
                 to `grants` in [plugins.{name}]"
            )));
        }
        let (bytes, _) = instance::call(&code.linked, loading(section.limits), Journal::default(), |plugin, store| {
            plugin.call_prepare(store, &section.own_json())
        });
        let bytes = bytes
            .unwrap_or_else(|fault| Err(fault.to_string()))
            .map_err(|problem| SetupError(format!("[plugins.{name}]: {}", problem.replace(char::is_control, " "))))?;
        let threads = available_parallelism().map_or(1, NonZeroUsize::get).clamp(8, SLOTS as usize / 4);
        let threads = Arc::new(Semaphore::new(threads));
        Ok(Self(Arc::new(Prepared { code, bytes, limits: section.limits, was_slow: false.into(), threads })))
    }
}

impl Plugin for SandboxedPlugin {
    fn digest(&self) -> String {
        self.0.code.description().digest.clone()
    }

    fn run(&self, attempt: Attempt) -> Started<Result<Outcome, String>> {
        Box::pin(Arc::clone(&self.0).run(attempt))
    }
}

impl Prepared {
    async fn run(self: Arc<Self>, attempt: Attempt) -> Result<Outcome, String> {
        let text_bytes: usize = attempt.request.passages.iter().map(|passage| passage.text.len()).sum();
        // With every thread taken, a quick attempt would otherwise queue behind the slow ones.
        let is_worth_trying = !self.was_slow.load(Relaxed) || self.threads.available_permits() == 0;
        if text_bytes <= QUICK_TEXT_BYTES
            && self.limits.time_ms > MOMENT_MS
            && is_worth_trying
            && let Ok(_slot) = FREE_SLOTS.try_acquire()
        {
            match self.inspect(attempt.clone(), MOMENT_MS) {
                (Err(Fault::Time(_)), _) => {}
                ended => return close(ended),
            }
        }
        let thread = Arc::clone(&self.threads).acquire_owned().await.map_err(|error| error.to_string())?;
        let slot = FREE_SLOTS.acquire().await.map_err(|error| error.to_string())?;
        let run = tokio::task::spawn_blocking(move || {
            let _held = (thread, slot);
            close(self.inspect(attempt, self.limits.time_ms))
        });
        run.await.map_err(|_| "its thread was lost")?
    }

    fn inspect(&self, attempt: Attempt, time_ms: NonZeroU32) -> Ended {
        let (started, journal, request) = (Instant::now(), Journal::new(&attempt), attempt.request.into());
        let ended =
            instance::call(&self.code.linked, PluginLimits { time_ms, ..self.limits }, journal, |plugin, store| {
                plugin.call_inspect(store, &self.bytes, &request)
            });
        self.was_slow.store(started.elapsed() > QUICK, Relaxed);
        ended
    }
}

type Ended = (Result<Result<Vec<types::Report>, String>, Fault>, Journal);

fn close((result, journal): Ended) -> Result<Outcome, String> {
    journal.close(result.unwrap_or_else(|fault| Err(fault.to_string())).map(each))
}
