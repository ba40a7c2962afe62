use std::future::ready;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use futures_util::future::join_all;
use safety_stack_engine::plugin::{Attempt, Outcome};
use safety_stack_engine::{Escalation, Held, ReviewCall};
use safety_stack_host::{
    AuditLog, DataDir, DatabaseReviews, Input, Plugin, ReviewError, ReviewOutcome, ReviewQueue, ReviewStatus, Ruling,
    Settings, Settlement, Stack, Started, Verdict,
};
use safety_stack_plugin::{Report, Verdict as Proposed};
use serde_json::{Value, json};

use crate::support::{check, in_memory, offline};

const REQUEST: &str = "Please refund my order";

pub fn holding_refunds() -> Settings {
    let mut settings = offline();
    let pattern = json!({"id": "refund", "pattern": "refund", "action": "escalate"});
    settings.policy.patterns.push(serde_json::from_value(pattern).unwrap());
    settings
}

fn ruling(outcome: ReviewOutcome) -> Ruling {
    Ruling { outcome, reviewer: "on-call".into(), reason: "Checked the order.".into() }
}

/// A log and a plugin that do what the test last set.
#[derive(Default)]
struct Switches {
    log_is_down: AtomicBool,
    /// The next append is answered with more than the engine's memory holds.
    log_traps: AtomicBool,
    records: Mutex<Vec<Value>>,
    plugin_says: Mutex<Option<Proposed>>,
}

impl AuditLog for Switches {
    fn append(&self, _: &str, leaf: Vec<u8>) -> Started<Result<(), String>> {
        Box::pin(ready(if self.log_traps.swap(false, Ordering::SeqCst) {
            Err("x".repeat(80 << 20))
        } else if self.log_is_down.load(Ordering::SeqCst) {
            Err("the disk is full".into())
        } else {
            self.records.lock().unwrap().push(serde_json::from_slice(&leaf).unwrap());
            Ok(())
        }))
    }
}

impl Plugin for Switches {
    fn digest(&self) -> String {
        "scripted".into()
    }

    fn run(&self, _: Attempt) -> Started<Result<Outcome, String>> {
        let report = |verdict| Report::new(verdict, "distress", "New.");
        Box::pin(ready(Ok(Outcome::Done(
            self.plugin_says.lock().unwrap().map(report).into_iter().collect(),
            Vec::new(),
        ))))
    }
}

fn switched() -> (Stack, Arc<Switches>) {
    let (mut settings, switches) = (holding_refunds(), Arc::<Switches>::default());
    settings.policy.plugins.push("switch".into());
    settings.runtime.memory_mib = 64;
    let builder = in_memory(settings, &Arc::default()).audit_log(switches.clone()).plugin("switch", switches.clone());
    (builder.build().unwrap(), switches)
}

async fn approved(stack: &Stack) -> String {
    let id = check(stack.clone(), REQUEST).await.review_id.unwrap();
    stack.reviews().resolve(&id, ruling(ReviewOutcome::Approved)).await.unwrap();
    id
}

#[tokio::test(flavor = "multi_thread")]
async fn of_many_at_once_one_is_queued_and_one_gets_through() {
    let (stack, _) = switched();
    let burst = || join_all((0..32).map(|_| tokio::spawn(check(stack.clone(), REQUEST))));
    burst().await;
    let [review] = stack.reviews().pending(None, 100).await.unwrap().try_into().unwrap();
    assert_eq!(review.repeats, 31);
    approved(&stack).await;
    let verdicts: Vec<_> = burst().await.into_iter().map(|decision| decision.unwrap().decision).collect();
    assert_eq!(verdicts.iter().filter(|verdict| **verdict == Verdict::Allow).count(), 1);
    assert_eq!(verdicts.iter().filter(|verdict| **verdict == Verdict::Escalate).count(), 31);
}

#[tokio::test]
async fn a_review_is_its_callers_alone() {
    let (stack, _) = switched();
    let (owner, other) = (stack.for_caller("a"), stack.for_caller("b"));
    let id = approved(&owner).await;
    assert_eq!(other.review_status(&id).await, Err(ReviewError::Unknown));
    assert_eq!(check(other, REQUEST).await.decision, Verdict::Escalate);
    assert_eq!(owner.review_status(&id).await.unwrap().status, ReviewStatus::Approved);
}

#[tokio::test]
async fn an_attempt_that_does_not_get_through_keeps_the_approval() {
    let (stack, switches) = switched();
    let id = approved(&stack).await;
    for (proposed, verdict) in [(Proposed::Block, Verdict::Block), (Proposed::Escalate, Verdict::Escalate)] {
        *switches.plugin_says.lock().unwrap() = Some(proposed);
        let decision = check(stack.clone(), REQUEST).await;
        assert_eq!(decision.decision, verdict);
        assert_ne!(decision.review_id.as_ref(), Some(&id));
    }
    *switches.plugin_says.lock().unwrap() = None;
    switches.log_traps.store(true, Ordering::SeqCst);
    assert_eq!(check(stack.clone(), REQUEST).await.decision, Verdict::Block);
    switches.log_is_down.store(true, Ordering::SeqCst);
    stack.check(Input::Text(REQUEST.into())).await.unwrap_err();
    switches.log_is_down.store(false, Ordering::SeqCst);

    let decision = check(stack.clone(), REQUEST).await;
    assert_eq!((decision.decision, decision.review_id.as_ref()), (Verdict::Allow, Some(&id)));
    assert_eq!(stack.review_status(&id).await.unwrap().status, ReviewStatus::Used);
}

#[tokio::test]
async fn what_is_not_on_record_has_no_effect() {
    let (stack, switches) = switched();
    let id = check(stack.clone(), REQUEST).await.review_id.unwrap();
    switches.log_is_down.store(true, Ordering::SeqCst);
    stack.check(Input::Text("Another refund".into())).await.unwrap_err();
    let error = stack.reviews().resolve(&id, ruling(ReviewOutcome::Approved)).await.unwrap_err();
    assert_eq!(error, ReviewError::NotRecorded("the disk is full".into()));
    let [pending] = stack.reviews().pending(None, 100).await.unwrap().try_into().unwrap();
    assert_eq!(pending.summary.review_id, id);
    switches.log_is_down.store(false, Ordering::SeqCst);
    stack.reviews().resolve(&id, ruling(ReviewOutcome::Rejected)).await.unwrap();
}

#[tokio::test]
async fn of_two_reviewers_only_one_is_recorded() {
    let (stack, switches) = switched();
    let (id, reviews) = (check(stack.clone(), REQUEST).await.review_id.unwrap(), stack.reviews());
    let outcomes = [ReviewOutcome::Approved, ReviewOutcome::Rejected];
    let results = join_all(outcomes.map(|outcome| reviews.resolve(&id, ruling(outcome)))).await;
    let [record] = results.into_iter().flatten().collect::<Vec<_>>().try_into().unwrap();
    assert_eq!(reviews.get(&id).await.unwrap().ruling.as_ref(), Some(&record.ruling));
    let [_, logged] = switches.records.lock().unwrap().clone().try_into().unwrap();
    assert_eq!(serde_json::from_value::<safety_stack_engine::ReviewRecord>(logged).unwrap(), record);
}

#[tokio::test]
async fn no_byte_of_an_ended_review_stays_among_many() {
    let home = tempfile::tempdir().unwrap();
    let queue = DatabaseReviews::in_data_dir(&DataDir::locate(Some(home.path().into())).unwrap());
    let is_kept = |number: usize| number.is_multiple_of(7);
    let hold = |number: usize| {
        let view = if is_kept(number) { "kept-text " } else { "gone-text " }.repeat(1 + number * 37 % 900);
        let (decision_id, request) = (number.to_string(), number.to_string());
        let escalation =
            Escalation { decision_id, request, grounds: vec![], view, lifetime_seconds: 600, max_pending: 999 };
        queue.apply("", ReviewCall::Hold(escalation))
    };
    assert!(join_all((0..300).map(hold)).await.iter().all(|held| matches!(held, Ok(Held::Waiting(_)))));
    for step in [Settlement::Reserve, Settlement::Apply(ruling(ReviewOutcome::Rejected))] {
        let ended = (0..300).map(|number| number * 101 % 300).filter(|number| !is_kept(*number));
        let settled = join_all(ended.map(|number| queue.settle(&number.to_string(), "record", step.clone()))).await;
        assert!(settled.iter().all(|settled| *settled == Ok(true)));
    }
    let files = std::fs::read_dir(home.path()).unwrap().flat_map(|file| std::fs::read(file.unwrap().path()).unwrap());
    let stored = String::from_utf8_lossy(&files.collect::<Vec<_>>()).into_owned();
    assert!(stored.contains("kept-text") && !stored.contains("gone-"));
}
