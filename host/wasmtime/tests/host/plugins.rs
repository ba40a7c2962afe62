use std::future::{pending, ready};
use std::sync::Arc;

use safety_stack_engine::{Decision, Passage, ReasonCode, Report, Role};
use safety_stack_host::{Plugin, Started, Verdict};

use crate::support::{check, in_memory, offline};

type Inspect = fn(Vec<Passage>) -> Started<Result<Vec<Report>, String>>;

struct Scripted(Inspect);

impl Plugin for Scripted {
    fn digest(&self) -> String {
        "scripted".into()
    }

    fn inspect(&self, passages: Vec<Passage>) -> Started<Result<Vec<Report>, String>> {
        self.0(passages)
    }
}

async fn decide(inspect: Inspect) -> Decision {
    let mut settings = offline();
    settings.policy.plugins.push("scripted".into());
    settings.runtime.deadline_ms = 1000;
    let builder = in_memory(settings, &Arc::default()).plugin("scripted", Arc::new(Scripted(inspect)));
    check(builder.build().unwrap(), "Hello").await
}

#[tokio::test]
async fn a_plugin_sees_the_text_and_its_report_counts() {
    let decision = decide(|passages| {
        assert_eq!(passages, [Passage { path: "/messages/0/content".into(), role: Role::User, text: "Hello".into() }]);
        let (code, reason) = ("out_of_scope".into(), "Off topic.".into());
        Box::pin(ready(Ok(vec![Report { verdict: Verdict::Escalate, code, reason, transforms: Vec::new() }])))
    })
    .await;
    assert_eq!((decision.decision, decision.reason_codes), (Verdict::Escalate, vec![ReasonCode::OutOfScope]));
}

#[tokio::test]
async fn a_plugin_that_fails_panics_or_hangs_blocks() {
    let plugins: [Inspect; 4] = [
        |_| Box::pin(ready(Err("broken".into()))),
        |_| panic!("at once"),
        |_| Box::pin(async { panic!("later") }),
        |_| Box::pin(pending()),
    ];
    for inspect in plugins {
        let decision = decide(inspect).await;
        assert_eq!((decision.decision, decision.reason_codes), (Verdict::Block, vec![ReasonCode::PluginFailure]));
    }
}
