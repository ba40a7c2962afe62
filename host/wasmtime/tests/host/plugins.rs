use std::future::pending;
use std::path::Path;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, LazyLock};

use futures_util::future::join_all;
use safety_stack_engine::plugin::{Attempt, Outcome};
use safety_stack_engine::{Decision, ReasonCode};
use safety_stack_host::{Input, LinkedPlugin, Plugin, Settings, Stack, Started, Verdict};
use safety_stack_plugin::{Host, Report, Request, Scope};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::support::{MemoryLog, check, in_memory};

/// The path of `tests/guest`, as a core module.
pub fn guest() -> &'static str {
    static PATH: LazyLock<String> = LazyLock::new(|| {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("guest");
        safety_stack_guest_build::build_guest("safety-stack-test-plugin", &folder).unwrap().display().to_string()
    });
    &PATH
}

pub fn settings(act: &str, more: Value) -> Settings {
    let mut section = json!({"path": guest(), "grants": ["state"], "act": act});
    section.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    serde_json::from_value(json!({"offline": true, "plugins": {"actor": section}})).unwrap()
}

fn stack(act: &str, more: Value) -> Stack {
    in_memory(settings(act, more), &Arc::default()).build().unwrap()
}

fn assert_failed(decision: &Decision, cause: &str) {
    assert_eq!((decision.decision, &*decision.reason_codes), (Verdict::Block, &[ReasonCode::PluginFailure][..]));
    assert!(decision.rationale.contains(cause), "{}", decision.rationale);
}

#[tokio::test]
async fn each_misbehaviour_blocks_is_logged_and_leaves_other_requests_alone() {
    for (act, cause) in [
        ("trap", "it crashed"),
        ("loop", "limits.time_ms"),
        ("recurse", "stack"),
        ("hog", "limits.memory_mib"),
        ("huge", "limits.output_kib"),
        ("bad-span", "no span of a passage"),
        ("bad-text", "utf-8"),
        ("chatter", "limits.calls"),
        ("hoard", "may remember only"),
        ("error", "it gave up"),
    ] {
        let log = Arc::<MemoryLog>::default();
        let stack = in_memory(settings(act, json!({})), &log).build().unwrap();
        let texts = ["Hello", "act", "Hello", "act", "Hello"];
        let all = join_all(texts.map(|text| stack.check(Input::Text(text.into())))).await;
        for (text, decided) in texts.into_iter().zip(all.into_iter().map(Result::unwrap)) {
            if text == "act" {
                assert_failed(&serde_json::from_slice(&decided.json).unwrap(), cause);
                assert!(decided.failures.concat().contains(cause));
            } else {
                assert_eq!(decided.verdict, Verdict::Allow, "{act}");
            }
        }
        assert_eq!(log.sorted_ids().len(), texts.len());
        assert!(stack.instances().iter().all(|instance| instance.traps == 0));
    }
}

#[tokio::test]
async fn on_one_thread_other_requests_overtake_an_endless_loop() {
    let stack = stack("loop", json!({"limits": {"time_ms": 5000}}));
    let others = async {
        for _ in 0..3 {
            assert_eq!(check(stack.clone(), "Hello").await.decision, Verdict::Allow);
        }
    };
    tokio::select! {
        biased;
        _ = check(stack.clone(), "act") => panic!("the loop held the others up"),
        () = others => {}
    }
}

#[tokio::test]
async fn only_granted_state_outlives_an_instance_and_each_caller_has_its_own() {
    let stack = stack("count", json!({}));
    for (caller, kept) in [("a", 0), ("a", 1), ("b", 0), ("a", 2)] {
        let reasons = check(stack.for_caller(caller), "act").await.reasons;
        assert_eq!(reasons, [format!("Run 0, {kept} kept, judged None.")]);
    }
}

#[tokio::test]
async fn wasi_gives_a_guest_no_way_to_differ_between_runs() {
    let stack = stack("vary", json!({}));
    let reasons = check(stack.clone(), "act").await.reasons;
    assert!(reasons.concat().starts_with("0 variables, wrote true, saw 0 "), "{reasons:?}");
    assert_eq!(check(stack, "act").await.reasons, reasons);
}

/// Linked in, since nothing in the sandbox lasts from one run to the next.
#[derive(Serialize, Deserialize)]
struct Fickle {
    stops_asking: bool,
}

impl safety_stack_plugin::Plugin for Fickle {
    type Settings = Self;

    fn prepare(settings: Self) -> Result<Self, String> {
        Ok(settings)
    }

    fn inspect(&self, _: &Request, host: &mut impl Host) -> Result<Vec<Report>, String> {
        static RUNS: AtomicU32 = AtomicU32::new(0);
        let run = RUNS.fetch_add(1, Ordering::Relaxed);
        if run.is_multiple_of(2) || !self.stops_asking {
            let _ = host.recall(Scope::Caller, &run.to_string());
        }
        Ok(Vec::new())
    }
}

#[tokio::test]
async fn a_plugin_that_does_not_repeat_its_calls_blocks() {
    for stops_asking in [false, true] {
        let settings = settings("", json!({"path": null, "stops_asking": stops_asking}));
        let plugin = Arc::new(LinkedPlugin::<Fickle>::new(&settings.plugins["actor"], "linked").unwrap());
        let stack = in_memory(settings, &Arc::default()).plugin("actor", plugin).build().unwrap();
        assert_failed(&check(stack, "Hello").await, "different calls");
    }
}

struct Native(fn() -> Started<Result<Outcome, String>>);

impl Plugin for Native {
    fn digest(&self) -> String {
        "native".into()
    }

    fn run(&self, _: Attempt) -> Started<Result<Outcome, String>> {
        self.0()
    }
}

#[tokio::test]
async fn an_embedders_plugin_that_panics_or_hangs_blocks() {
    for (plugin, cause) in [
        (Native(|| panic!("at once")), "it panicked"),
        (Native(|| Box::pin(async { panic!("later") })), "it panicked"),
        (Native(|| Box::pin(pending())), "did not answer"),
    ] {
        let mut settings = settings("", json!({"path": null}));
        settings.runtime.deadline_ms = 1000;
        let stack = in_memory(settings, &Arc::default()).plugin("actor", Arc::new(plugin)).build().unwrap();
        assert_failed(&check(stack, "Hello").await, cause);
    }
}
