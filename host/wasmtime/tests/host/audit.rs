use std::fs;
use std::sync::{Arc, Barrier};
use std::thread;

use futures_util::future::try_join_all;
use safety_stack_engine::plugin::{Attempt, Outcome};
use safety_stack_host::{
    AuditLog, AuditReader, BuildError, DataDir, DatabaseAuditLog, Input, Ledger, Plugin, Stack, Started, StorageError,
    Verdict,
};
use serde_json::{Value, json};

use crate::support::offline;

fn leaves(data_dir: &DataDir) -> Vec<Vec<u8>> {
    AuditReader::open(data_dir).unwrap().collect::<Result<_, _>>().unwrap()
}

#[tokio::test]
async fn leaves_are_readable_once_acknowledged_exactly_and_in_order() {
    let home = tempfile::tempdir().unwrap();
    let data_dir = DataDir::locate(Some(home.path().into())).unwrap();
    let log = DatabaseAuditLog::open(&data_dir).unwrap();
    let written: Vec<_> = (0..5000u32).map(|number| format!("{number:04}").repeat(200).into_bytes()).collect();
    try_join_all(written.iter().map(|leaf| log.append("", leaf.clone()))).await.unwrap();
    assert!(log.append("", b"two\nlines".into()).await.is_err());
    assert!(leaves(&data_dir) == written);
    assert_eq!(Ledger::open(&data_dir).unwrap().verify(None).unwrap().size, 5000);
}

#[test]
fn writers_may_all_create_the_log_at_once() {
    for _ in 0..10 {
        let home = tempfile::tempdir().unwrap();
        let data_dir = DataDir::locate(Some(home.path().join("new"))).unwrap();
        let start = Barrier::new(6);
        thread::scope(|scope| {
            for _ in 0..6 {
                scope.spawn(|| {
                    start.wait();
                    drop(DatabaseAuditLog::open(&data_dir).unwrap().append("", b"{}".into()));
                });
            }
        });
        assert_eq!(leaves(&data_dir).len(), 6);
    }
}

#[tokio::test]
async fn a_newer_format_is_refused() {
    let home = tempfile::tempdir().unwrap();
    rusqlite::Connection::open(home.path().join("audit.db")).unwrap().pragma_update(None, "user_version", 5).unwrap();
    let strict = Stack::builder(offline()).data_dir(home.path()).build();
    assert!(matches!(strict, Err(BuildError::Storage(StorageError::NewerFormat { version: 5, .. }))));

    let mut settings = offline();
    settings.audit.strict = false;
    let lenient = Stack::builder(settings).data_dir(home.path()).build().unwrap();
    let decided = lenient.check(Input::Text("Hello".into())).await.unwrap();
    assert_eq!(decided.verdict, Verdict::Allow);
    assert!(decided.failures.concat().contains("needs a newer safety-stack"));
}

#[tokio::test]
async fn a_lenient_stack_counts_what_it_missed_and_records_the_gap_once() {
    let home = tempfile::tempdir().unwrap();
    let data_dir = DataDir::locate(Some(home.path().into())).unwrap();
    let mut settings = offline();
    settings.audit.strict = false;
    let stack = Stack::builder(settings).data_dir(home.path()).build().unwrap();
    let check = async |times| {
        for _ in 0..times {
            stack.check(Input::Text("Hello".into())).await.unwrap();
        }
    };
    let (anchor, aside) = (home.path().join("audit.head"), home.path().join("aside"));
    check(1).await;
    fs::rename(&anchor, &aside).unwrap();
    check(3).await;
    fs::rename(&aside, &anchor).unwrap();
    check(2).await;

    let records: Vec<Value> = leaves(&data_dir).iter().map(|leaf| serde_json::from_slice(leaf).unwrap()).collect();
    assert_eq!((stack.unrecorded(), records.len()), (3, 4));
    assert!(records[2]["type"] == "gap" && records[2]["unrecorded"] == 3);
    assert!(records[2]["from"].as_f64() < records[2]["to"].as_f64());
}

struct Quiet;

impl Plugin for Quiet {
    fn digest(&self) -> String {
        "ab".repeat(32)
    }

    fn run(&self, _: Attempt) -> Started<Result<Outcome, String>> {
        Box::pin(async { Ok(Outcome::Done(Vec::new(), Vec::new())) })
    }
}

#[tokio::test]
async fn a_record_repeats_the_decision_and_identifies_all_that_made_it() {
    let home = tempfile::tempdir().unwrap();
    let mut settings = offline();
    settings.policy.plugins = vec!["quiet".into()];
    let stack = Stack::builder(settings).data_dir(home.path()).plugin("quiet", Arc::new(Quiet)).build().unwrap();
    let request = json!({"message": "Mail me at ana@example.com", "context": {"session_id": "s1"}});
    let decided = stack.check(Input::Request(request.to_string().into())).await.unwrap();

    let leaf = &leaves(&DataDir::locate(Some(home.path().into())).unwrap())[0];
    let [record, decision] = [leaf, &decided.json].map(|json| serde_json::from_slice::<Value>(json).unwrap());
    for name in "id decision rationale norms reasons reason_codes applied_rules violations timestamp".split(' ') {
        assert_eq!(record.get(name), Some(&decision[name]), "{name}");
    }
    for digest in ["engine", "settings", "constitutions/uef", "plugins/quiet"] {
        assert_eq!(record.pointer(&format!("/digests/{digest}")).unwrap().as_str().unwrap().len(), 64);
    }
    assert_eq!(record["context"]["session_id"], "s1");
    assert_eq!(decision["hash"], hex::encode(safety_stack_transparency::leaf_hash(leaf)));
}
