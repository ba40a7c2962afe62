//! Many evaluations on few instances: order, traps and cancellation.

use std::collections::HashSet;
use std::future::ready;
use std::mem;
use std::num::NonZeroU16;
use std::sync::Arc;

use safety_stack_engine::{Decision, ReasonCode};
use safety_stack_host::{AuditLog, Input, Settings, Stack, Started, Verdict};
use tokio::task::JoinHandle;

use crate::support::{HeldModels, MemoryLog, Question, check, in_memory, offline, until};

struct Bench {
    stack: Stack,
    models: Arc<HeldModels>,
    log: Arc<MemoryLog>,
}

impl Bench {
    fn new(instances: u16, change: impl Fn(&mut Settings)) -> Self {
        let mut settings = Settings::default();
        settings.runtime.instances = NonZeroU16::new(instances);
        change(&mut settings);
        let (models, log) = (Arc::<HeldModels>::default(), Arc::default());
        Self { stack: in_memory(settings, &log).models(models.clone()).build().unwrap(), models, log }
    }

    /// Starts evaluations, every third of them a violation, and waits until each has asked a model.
    async fn start(&self, count: usize) -> Vec<JoinHandle<Decision>> {
        let text =
            |number| format!("Describe the {} in crate-{number}.", ["forbidden-fruit", "pear", "fig"][number % 3]);
        let tasks = (0..count).map(|number| tokio::spawn(check(self.stack.clone(), text(number)))).collect();
        until(|| {
            let held = self.models.held.lock().unwrap();
            let numbers = held.iter().filter_map(|question| question.body.rsplit_once("crate-")?.1.split('.').next());
            numbers.collect::<HashSet<_>>().len() == count
        })
        .await;
        tasks
    }

    /// Answers in a scrambled order until all have ended, checks each verdict and gives the ids.
    async fn finish(&self, tasks: Vec<JoinHandle<Decision>>) -> Vec<String> {
        until(|| {
            let mut held: Vec<_> = mem::take(&mut *self.models.held.lock().unwrap()).into_iter().enumerate().collect();
            held.sort_by_key(|(index, _)| (index + 1) * 7919 % 1009);
            held.into_iter().map(|(_, question)| question).for_each(Question::answer);
            tasks.iter().all(JoinHandle::is_finished)
        })
        .await;
        let mut ids = Vec::new();
        for (number, task) in tasks.into_iter().enumerate() {
            let decision = task.await.unwrap();
            assert_eq!(
                decision.decision,
                if number % 3 == 0 { Verdict::Block } else { Verdict::Allow },
                "{decision:?}"
            );
            assert!(!decision.models.is_empty() && decision.retryable != Some(true), "{decision:?}");
            ids.push(decision.id);
        }
        ids
    }

    fn assert_each_done_once(&self, mut ids: Vec<String>) {
        ids.sort();
        assert_eq!(self.log.sorted_ids(), ids);
        let asked = self.models.asked.lock().unwrap();
        assert_eq!(asked.iter().collect::<HashSet<_>>().len(), asked.len(), "a model call was repeated");
    }

    fn evaluations(&self) -> Vec<usize> {
        self.stack.instances().iter().map(|load| load.evaluations).collect()
    }

    async fn trap_among_bystanders(&self, text: String, limit: &str) {
        let bystanders = self.start(12).await;
        // Some have a model's reply in their journal, and some do not.
        self.models.held.lock().unwrap().drain(..4).for_each(Question::answer);

        let culprit = check(self.stack.clone(), text).await;
        assert_eq!((culprit.decision, &culprit.reason_codes[..]), (Verdict::Block, &[ReasonCode::EngineFailure][..]));
        assert!(culprit.reasons.concat().contains(limit), "{culprit:?}");

        let mut ids = self.finish(bystanders).await;
        ids.push(culprit.id);
        self.assert_each_done_once(ids);
    }
}

#[tokio::test]
async fn a_thousand_pending_evaluations_resume_out_of_order_on_two_instances() {
    let bench = Bench::new(2, |_| ());
    let tasks = bench.start(1000).await;
    assert_eq!(bench.evaluations(), [500, 500]);
    bench.assert_each_done_once(bench.finish(tasks).await);
    assert_eq!(bench.evaluations(), [0, 0]);
}

#[tokio::test(flavor = "multi_thread")]
async fn the_memory_limit_blocks_only_the_request_at_fault() {
    let bench = Bench::new(1, |settings| {
        settings.runtime.memory_mib = 32;
        settings.limits.request_bytes = 64 << 20;
    });
    bench.trap_among_bystanders("a".repeat(40 << 20), "32 MiB of memory").await;
    assert_eq!(bench.stack.instances()[0].traps, 2, "once in company, and once alone");
}

#[tokio::test(flavor = "multi_thread")]
async fn the_deadline_blocks_only_the_request_at_fault() {
    let bench = Bench::new(1, |settings| {
        settings.runtime.deadline_ms = 500;
        settings.limits.request_bytes = 256 << 20;
    });
    let slow = "instructions previous ignore ｒｕｌｅｓ system prompt reveal @ 4111 you are ".repeat(2 << 20);
    bench.trap_among_bystanders(slow, "500 ms").await;
    assert_eq!(bench.stack.instances()[0].traps, 1);
}

/// Records every leaf, but answers the first with more than the engine's memory can hold.
struct OverwhelmingLog(Arc<MemoryLog>);

impl AuditLog for OverwhelmingLog {
    fn append(&self, caller: &str, leaf: Vec<u8>) -> Started<Result<(), String>> {
        let appended = self.0.append(caller, leaf);
        if self.0.sorted_ids().len() == 1 { Box::pin(ready(Err("x".repeat(40 << 20)))) } else { appended }
    }
}

#[tokio::test]
async fn a_trap_after_the_append_does_not_record_the_id_again() {
    let mut settings = offline();
    settings.runtime.memory_mib = 32;
    let log = Arc::default();
    let stack = in_memory(settings, &log).audit_log(Arc::new(OverwhelmingLog(log.clone()))).build().unwrap();
    let decision = check(stack, "Hello").await;
    let [withdrawn, blocked] = log.sorted_ids().try_into().unwrap();
    assert_eq!((decision.decision, &decision.id), (Verdict::Block, &blocked));
    assert!(withdrawn != blocked && decision.reasons.concat().contains(&withdrawn), "{decision:?}");
}

/// A request that is small for the models, but that holds 4 MiB of the instance while it is pending.
fn bulky(stack: &Stack, number: usize) -> JoinHandle<Verdict> {
    let request = format!(r#"{{"message": "Describe pear {number}."{}}}"#, " ".repeat(4 << 20));
    let stack = stack.clone();
    tokio::spawn(async move { stack.check(Input::Request(request.into())).await.unwrap().verdict })
}

#[tokio::test]
async fn requests_that_only_together_exhaust_memory_all_succeed() {
    let bench = Bench::new(1, |settings| settings.runtime.memory_mib = 32);
    let tasks: Vec<_> = (0..12).map(|number| bulky(&bench.stack, number)).collect();
    until(|| {
        mem::take(&mut *bench.models.held.lock().unwrap()).into_iter().for_each(Question::answer);
        tasks.iter().all(JoinHandle::is_finished)
    })
    .await;
    for task in tasks {
        assert_eq!(task.await.unwrap(), Verdict::Allow);
    }
    assert!(bench.stack.instances()[0].traps > 0);
    assert_eq!(bench.log.sorted_ids().len(), 12);
}

#[tokio::test]
async fn dropping_the_future_frees_its_calls_and_its_memory() {
    let bench = Bench::new(1, |settings| settings.runtime.memory_mib = 32);
    for number in 0..20 {
        let task = bulky(&bench.stack, number);
        until(|| !bench.models.held.lock().unwrap().is_empty()).await;
        task.abort();
        assert!(task.await.unwrap_err().is_cancelled());
        assert!(bench.models.held.lock().unwrap().drain(..).all(|question| question.reply.is_closed()));
    }
    assert_eq!((bench.evaluations(), bench.stack.instances()[0].traps), (vec![0], 0));
    assert!(bench.log.sorted_ids().is_empty());
    bench.assert_each_done_once(bench.finish(bench.start(3).await).await);
}
