//! How much of an answer so far may still change, by the rules that the proxy's own streams follow.

use safety_stack_engine::StateCall;
use safety_stack_host::Stack;

const STREAMS: &str = "litellm streams";
const LIFETIME_SECONDS: u32 = 600;
const MAX_ID_BYTES: usize = 256;

/// For each of the `edited` texts, in Python's characters. In doubt it is the whole text, which LiteLLM releases at
/// the stream's end.
pub(super) async fn lengths(stack: &Stack, call_id: Option<String>, texts: &[String], edited: &[String]) -> Vec<usize> {
    let whole = edited.iter().map(|text| text.chars().count());
    // Masks are numbered through all texts, so more of one choice could renumber those of the next.
    let ([text], [edited]) = (texts, edited) else { return whole.collect() };
    // Models pass a stream window by window. An answer that comes whole must not wait for that.
    if !stack.backends().is_empty() && !is_stream(stack, call_id).await {
        return whole.collect();
    }
    let settled = stack.settled_start(text).await;
    let agreed = edited.chars().zip(settled.chars()).take_while(|(one, other)| one == other).count();
    whole.map(|length| length - agreed).collect()
}

/// Only a stream is sent more than once.
async fn is_stream(stack: &Stack, call_id: Option<String>) -> bool {
    let Some(key) = call_id.filter(|id| id.len() <= MAX_ID_BYTES) else { return false };
    let seen = StateCall::Push { key, value: vec![1], keep: 1, lifetime_seconds: LIFETIME_SECONDS };
    stack.state(STREAMS, seen).await.is_ok_and(|earlier| !earlier.is_empty())
}
