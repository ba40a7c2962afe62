//! A plugin that does what its `act` setting says to any request that starts with "act", and passes the rest.

#![cfg(target_arch = "wasm32")]

use std::hint::black_box;
use std::sync::atomic::{AtomicU32, Ordering};

use ambient::wasi::{cli, clocks, random};
use safety_stack_plugin::{Capability, Denial, Host, HttpRequest, Plugin, Report, Request, Scope, Verdict, export};
use serde::{Deserialize, Serialize};

mod ambient {
    wit_bindgen::generate!({ world: "safety-stack:test-plugin/ambient", generate_all });
}

static RUNS: AtomicU32 = AtomicU32::new(0);

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Actor {
    act: String,
}

impl Plugin for Actor {
    type Settings = Self;

    const OPTIONAL: &[Capability] = &[Capability::Inference, Capability::Fetch];

    fn prepare(settings: Self) -> Result<Self, String> {
        if settings.act == "trap-early" { std::process::abort() } else { Ok(settings) }
    }

    fn inspect(&self, request: &Request, host: &mut impl Host) -> Result<Vec<Report>, String> {
        if !request.passages.iter().any(|passage| passage.text.starts_with("act")) {
            return Ok(Vec::new());
        }
        let note = |reason: String| Report::new(Verdict::Allow, "note", reason);
        Ok(vec![match self.act.as_str() {
            "trap" => std::process::abort(),
            "loop" => loop {
                black_box(());
            },
            "recurse" => note(recurse(0).to_string()),
            "hog" => loop {
                black_box(Vec::<u8>::with_capacity(1 << 20)).leak();
            },
            "huge" => note("a".repeat(2 << 20)),
            "bad-span" => note(String::new()).at(7, 0..1),
            #[expect(unsafe_code, reason = "a guest need not keep to the canonical ABI")]
            // SAFETY: the string is only handed over, and never read here.
            "bad-text" => note(unsafe { String::from_utf8_unchecked(vec![0xFF]) }),
            "chatter" => loop {
                let _ = host.recall(Scope::Caller, "key");
            },
            "hoard" => loop {
                let _ = host.remember(Scope::Caller, "key", b"value");
            },
            "count" => {
                host.remember(Scope::Caller, "key", b"value")?;
                let (kept, judged) = (host.recall(Scope::Caller, "key")?.len(), host.judge("Is it?", "Text").ok());
                note(format!("Run {}, {kept} kept, judged {judged:?}.", RUNS.fetch_add(1, Ordering::Relaxed)))
            }
            "vary" => {
                let key = format!("{} {}", clocks::monotonic_clock::now(), random::random::get_random_u64());
                host.recall(Scope::Caller, &key)?;
                let wrote = cli::stdout::get_stdout().blocking_write_and_flush(b"Hello").is_ok();
                note(format!("{} variables, wrote {wrote}, saw {key}.", cli::environment::get_environment().len()))
            }
            url if url.starts_with("http") => {
                let request = HttpRequest { method: "GET".into(), url: url.into(), headers: vec![], body: vec![] };
                match host.fetch(&request) {
                    Ok(response) => note(format!("{} {}", response.status, response.body)),
                    Err(Denial::Refused(reason)) => note(reason),
                    Err(Denial::Unavailable) => note("Unavailable".into()),
                }
            }
            _ => return Err("it gave up".into()),
        }])
    }
}

fn recurse(depth: u32) -> u32 {
    if black_box(true) { black_box(recurse(depth + 1)) } else { depth }
}

export!(Actor);
