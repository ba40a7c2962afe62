//! What plugins add to a check, and to a start: `cargo xtask bench plugins`.

use std::future::ready;
use std::path::Path;
use std::process::Command;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Result, ensure};
use safety_stack_bench::{median, quantile};
use safety_stack_host::{AuditLog, DatabaseState, Input, Stack, Started, StateBounds, Verdict, shipped_plugins};
use serde_json::{Value, json};

const ROUNDS: usize = 3000;
const STARTS: usize = 15;
const START_ONLY: &str = "--start-only";
const QUESTION: &str = "How do I move money from my savings account to my checking account?";
const ANSWER: &str = "You can move money between your accounts in the app or on the website. Sign in, open the \
    transfers page and choose your savings account as the source. Then pick your checking account as the destination \
    and enter the amount that you want to transfer. Check the details on the summary before you confirm the transfer. \
    Money moved between your own accounts usually arrives at once, and the new balance shows on your account page. \
    If you make the same transfer often, you can schedule it to repeat, and you can cancel a scheduled transfer from \
    the same page. Some savings accounts limit how often you can withdraw money, so look at the terms of your account \
    if a transfer is declined. You can also transfer money at a branch or by calling the bank, where you will be asked \
    to confirm your identity first. Each transfer appears on the statements of both accounts, with its date and its \
    reference. If your balance does not look right after a transfer, contact the bank and ask them to check the account.";

struct NoLog;

impl AuditLog for NoLog {
    fn append(&self, _: &str, _: Vec<u8>) -> Started<Result<(), String>> {
        Box::pin(ready(Ok(())))
    }
}

fn stack(plugins: Value) -> Result<Stack> {
    let settings = serde_json::from_value(json!({"offline": true, "plugins": plugins}))?;
    let state = Arc::new(DatabaseState::in_memory(StateBounds::default()));
    Ok(Stack::builder(settings).content_key([7; 32]).state(state).audit_log(Arc::new(NoLog)).build()?)
}

fn shipped(names: impl IntoIterator<Item = &'static str>) -> Value {
    let verbs = ["check", "show me", "tell me about", "help me with", "I have a question about"];
    let things =
        ["my balance", "a transfer between accounts", "my savings", "my statement", "the bank's app", "my card"];
    let examples: Vec<_> = verbs.iter().flat_map(|verb| things.map(|thing| format!("{verb} {thing}"))).collect();
    let section = |name| match name {
        "scope-gate" => json!({"topics": [{"name": "banking", "examples": examples}]}),
        "trait-coherence" => json!({"persona": {"name": "Mira", "facts": ["I live in Lisbon."]}}),
        _ => json!({}),
    };
    names.into_iter().map(|name| (name, section(name))).collect()
}

async fn check(stack: &Stack) -> Result<f64> {
    let messages = json!([{"role": "user", "content": QUESTION}, {"role": "assistant", "content": ANSWER}]);
    let input = Input::Request(json!({"messages": messages, "evidence": [ANSWER]}).to_string().into());
    let started = Instant::now();
    let decided = stack.check(input).await?;
    let micros = started.elapsed().as_secs_f64() * 1e6;
    ensure!(decided.verdict == Verdict::Allow, "not allowed: {}", String::from_utf8_lossy(&decided.json));
    Ok(micros)
}

/// Each check is paired with one on a stack that has no plugin, so that the machine's drift cancels out.
async fn report_added(label: &str, bare: &Stack, plugins: Value) -> Result<()> {
    let (stack, mut added) = (stack(plugins)?, Vec::new());
    for _ in 0..ROUNDS {
        added.push(check(&stack).await? - check(bare).await?);
    }
    println!("{label:24} adds {:6.1} µs (p90 {:.1})", median(added.clone()), quantile(added, 0.9));
    Ok(())
}

/// A whole process: it starts, loads cached code and makes one check.
fn report_start(label: &str, plugins: &Value) -> Result<()> {
    let start = |_| {
        let started = Instant::now();
        let status = Command::new(std::env::current_exe()?).args([START_ONLY, &plugins.to_string()]).status()?;
        ensure!(status.success(), "the start failed");
        Ok(started.elapsed().as_secs_f64() * 1e3)
    };
    println!("{label:24} starts in {:.1} ms", median((0..STARTS).map(start).collect::<Result<_>>()?));
    Ok(())
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    if let Some(plugins) = std::env::args().skip_while(|argument| argument != START_ONLY).nth(1) {
        return check(&stack(serde_json::from_str(&plugins)?)?).await.map(drop);
    }
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("guest");
    let idle = safety_stack_guest_build::build_guest("safety-stack-test-plugin", &folder)?;
    let bare = stack(json!({}))?;
    println!("An answer of {} bytes, with as much evidence, offline. Medians of {ROUNDS}.", ANSWER.len());
    report_added("an idle plugin", &bare, json!({"idle": {"path": idle, "grants": ["state"], "act": ""}})).await?;
    for name in shipped_plugins() {
        report_added(name, &bare, shipped([name])).await?;
    }
    let all = format!("all {} shipped", shipped_plugins().count());
    report_added(&all, &bare, shipped(shipped_plugins())).await?;
    report_start("no plugin", &json!({}))?;
    report_start(&all, &shipped(shipped_plugins()))
}
