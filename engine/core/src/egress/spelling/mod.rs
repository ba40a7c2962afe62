//! Stops data from being spelt out, a character or two at a time, through requests that each look harmless.

mod step;

use crate::capabilities::Calls;
use crate::destinations::Stop;
use crate::seal::Seal;
use crate::{Capabilities, Engine, StateCall, pseudonyms};
use step::{Step, step};

const REMEMBERED_REQUESTS: u32 = 64;
const MAX_OUTLINE_BYTES: usize = 4096;

/// Adds a request to its session's history, and refuses it if it is one tiny step too many.
///
/// Each operation adds and reads at once, so requests made together still count each other.
pub(super) async fn watch(
    engine: &Engine,
    capabilities: &impl Capabilities,
    session: Option<&str>,
    time: f64,
    mut outline: String,
) -> Result<(), Stop> {
    let settings = &engine.settings.egress;
    let scope = session.map(|id| pseudonyms::session_suffix(&engine.content_key, id)).unwrap_or_default();
    let lifetime_seconds = settings.window_seconds;
    outline.truncate(outline.floor_char_boundary(MAX_OUTLINE_BYTES));

    let seal = Seal::new(&engine.content_key, "fetch key", &[scope.as_bytes()]);
    let damaged = || Stop::without_state("the stored history is damaged".into());
    let value = seal.close(outline.as_bytes()).ok_or_else(damaged)?;
    let push = StateCall::Push { key: format!("fetches:{scope}"), value, keep: REMEMBERED_REQUESTS, lifetime_seconds };
    let history = capabilities.state(push).await.map_err(Stop::without_state)?;
    let history: Option<Vec<_>> = history.iter().map(|sealed| String::from_utf8(seal.open(sealed)?).ok()).collect();

    let mut is_repeat = false;
    let latest_like_it = history.ok_or_else(damaged)?.iter().rev().find_map(|earlier| match step(earlier, &outline) {
        Step::Same => {
            is_repeat = true;
            None
        }
        Step::Unrelated => None,
        related => Some(related),
    });
    if latest_like_it != Some(Step::Tiny) {
        return Ok(());
    }

    // A repeat adds no step, but a refused step must not get through by being repeated.
    let (key, allowed) = (format!("steps:{scope}"), u32::from(settings.tiny_steps));
    let call = match is_repeat {
        true => StateCall::Get(key),
        false => StateCall::Push { key, value: time.to_be_bytes().into(), keep: allowed + 1, lifetime_seconds },
    };
    let times = capabilities.state(call).await.map_err(Stop::without_state)?;
    let is_recent = |stored: &&Vec<u8>| {
        stored.first_chunk().is_none_or(|bytes| time - f64::from_be_bytes(*bytes) < lifetime_seconds.into())
    };
    if times.iter().filter(is_recent).count() + usize::from(!is_repeat) > allowed as usize {
        let reason = format!(
            "More than {allowed} recent requests differ by only a character or two, which could spell data out \
             (`egress.tiny_steps`)."
        );
        return Err(Stop::refused("spelling", reason));
    }
    Ok(())
}
