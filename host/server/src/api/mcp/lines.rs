//! The client's lines, on their way to the SDK.
//!
//! The SDK drops a line that it cannot parse, and its client then waits for ever. A model can write such arguments: very
//! deep ones, a lone surrogate, or a number out of range.

use std::io;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWriteExt, BufReader, DuplexStream};

use crate::api::input::without_bom;

/// A call to this tool stands for such a request, so that it is refused under its own id.
pub const UNREADABLE: &str = "(unreadable)";
const BUFFER_BYTES: usize = 64 << 10;

/// Skipping a member checks far less than reading it does.
#[derive(Deserialize)]
struct Envelope {
    id: Value,
    #[serde(rename = "method")]
    _method: IgnoredAny,
}

/// `input`, with a stand-in for each request that the SDK would drop. A line over `limit` is left for the SDK to refuse.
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
            writer.write_all(&stand_in(without_bom(&line)).unwrap_or(line)).await?;
        }
    });
    reader
}

fn stand_in(line: &[u8]) -> Option<Vec<u8>> {
    serde_json::from_slice::<Value>(line).err()?;
    let Envelope { id, .. } = serde_json::from_slice(line).ok()?;
    let call = json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": {"name": UNREADABLE}});
    Some(format!("{call}\n").into())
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
