//! The client's lines, on their way to the SDK.
//!
//! The SDK drops a line that it cannot parse, and its client then waits for ever. A model can write such arguments: very
//! long or deep ones, a lone surrogate, or a number out of range.

use std::io;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWriteExt, BufReader, DuplexStream};

use crate::api::input::without_bom;

/// A call to this tool stands for such a request, so that it is refused under its own id.
pub const UNREADABLE: &str = "(unreadable)";
/// The same, for a request that is over the limit.
pub const OVERSIZED: &str = "(oversized)";
/// JSON, but no message. The SDK answers it with an error that names no request.
const NAMELESS: &[u8] = b"{}\n";
const BUFFER_BYTES: usize = 64 << 10;
/// How much of each end of an oversized line is searched for its id.
const END_BYTES: usize = 1024;

/// Skipping a member checks far less than reading it does.
#[derive(Deserialize)]
struct Envelope {
    id: Value,
    #[serde(rename = "method")]
    _method: IgnoredAny,
}

/// `input`, with a stand-in for each request that the SDK would drop. No more than `limit` of a line is held.
pub fn answerable(input: impl AsyncRead + Unpin + Send + 'static, limit: usize) -> DuplexStream {
    let (mut writer, reader) = tokio::io::duplex(BUFFER_BYTES);
    let mut input = BufReader::new(input);
    // However it ends, the SDK sees the end of its input.
    tokio::spawn(async move {
        loop {
            let mut line = Vec::new();
            if (&mut input).take(limit as u64).read_until(b'\n', &mut line).await? == 0 {
                return io::Result::Ok(());
            }
            let passed = if line.len() == limit && !line.ends_with(b"\n") {
                let end = end_of_line(&line, &mut input).await?;
                id_at_an_end(without_bom(&line), &end).map_or_else(|| NAMELESS.into(), |id| call(&id, OVERSIZED))
            } else {
                stand_in(without_bom(&line)).unwrap_or(line)
            };
            writer.write_all(&passed).await?;
        }
    });
    reader
}

fn stand_in(line: &[u8]) -> Option<Vec<u8>> {
    serde_json::from_slice::<Value>(line).err()?;
    let Envelope { id, .. } = serde_json::from_slice(line).ok()?;
    Some(call(&id, UNREADABLE))
}

fn call(id: &Value, tool: &str) -> Vec<u8> {
    format!("{}\n", json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": {"name": tool}})).into()
}

/// Skips the rest of the line that began with `start`, and gives its last bytes.
async fn end_of_line(start: &[u8], input: &mut (impl AsyncBufRead + Unpin)) -> io::Result<Vec<u8>> {
    let mut end = start.rchunks(END_BYTES).next().unwrap_or_default().to_vec();
    while !end.ends_with(b"\n") && (&mut *input).take(BUFFER_BYTES as u64).read_until(b'\n', &mut end).await? > 0 {
        end.drain(..end.len().saturating_sub(END_BYTES));
    }
    Ok(end)
}

/// Cut at a comma and given its missing brace, an end is an object only if that comma parts the request's own members.
fn id_at_an_end(start: &[u8], end: &[u8]) -> Option<Value> {
    let commas = |bytes: &[u8]| Vec::from_iter((0..END_BYTES).filter(|at| bytes.get(*at) == Some(&b',')));
    let first = commas(start).into_iter().filter_map(|at| Some([start.get(..at)?, b"}".as_slice()].concat()));
    let last = commas(end).into_iter().filter_map(|at| Some([b"{".as_slice(), end.get(at + 1..)?].concat()));
    let id = |members: Vec<u8>| serde_json::from_slice::<Value>(&members).ok()?.get("id").cloned();
    first.chain(last).find_map(id).filter(|id| !id.is_null())
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};
    use serde_json::Value;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 2000, ..ProptestConfig::default() })]

        #[test]
        fn a_request_stays_readable_under_its_own_id(
            value in r#""(a|\\ud83d|\\ude00|\\u0000){0,3}"|-?[1-9]e[0-9]{1,3}"#,
            depth in 0..200_usize,
        ) {
            let line = format!(r#"{{"method":"m","params":{}{value}{},"id":7}}"#, "[".repeat(depth), "]".repeat(depth));
            let passed: Value = serde_json::from_slice(&super::stand_in(line.as_bytes()).unwrap_or(line.into())).unwrap();
            prop_assert_eq!(&passed["id"], 7);
        }
    }
}
