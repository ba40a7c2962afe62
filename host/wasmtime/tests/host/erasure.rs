use std::fs;
use std::path::Path;
use std::sync::Arc;

use futures_util::future::try_join_all;
use safety_stack_engine::plugin::{Attempt, Outcome};
use safety_stack_engine::{recorded_session, recorded_user, state_suffix};
use safety_stack_host::{AuditError, AuditLog, AuditReader, DataDir, Erased, Eraser, ErasureError, Input, Ledger};
use safety_stack_host::{DatabaseAuditLog, DatabaseReviews, DatabaseState, StateBounds};
use safety_stack_host::{Plugin, ReviewOutcome, Ruling, Settings, Stack, Started, Subjects, Tampering};
use safety_stack_plugin::Scope;
use serde_json::{Value, json};

const KEY: [u8; 32] = [7; 32];
const ANA: &str = "ana@example.com";
const SETTINGS: &str = r#"
    offline = true
    policy.patterns = [{ id = "refund", pattern = "refund", action = "escalate" }]
    policy.plugins = ["remembers"]
    plugins.remembers.grants = ["state"]"#;

struct Remembers;

impl Plugin for Remembers {
    fn digest(&self) -> String {
        "ab".repeat(32)
    }

    fn run(&self, attempt: Attempt) -> Started<Result<Outcome, String>> {
        let writes = attempt.request.scopes.iter().filter(|scope| **scope != Scope::Caller);
        let writes = writes.map(|scope| (*scope, "seen".into(), vec![1])).collect();
        Box::pin(async { Ok(Outcome::Done(Vec::new(), writes)) })
    }
}

fn stack(home: &Path) -> Stack {
    let builder = Stack::builder(toml::from_str::<Settings>(SETTINGS).unwrap()).data_dir(home).content_key(KEY);
    builder.plugin("remembers", Arc::new(Remembers)).build().unwrap()
}

async fn ask(stack: &Stack, message: &str, context: Value) -> Value {
    let request = json!({"message": message, "context": context}).to_string();
    serde_json::from_slice(&stack.check(Input::Request(request.into())).await.unwrap().json).unwrap()
}

fn data_dir(home: &Path) -> DataDir {
    DataDir::locate(Some(home.into())).unwrap()
}

fn records(home: &Path) -> Vec<Value> {
    AuditReader::open(&data_dir(home)).unwrap().map(|leaf| serde_json::from_slice(&leaf.unwrap()).unwrap()).collect()
}

/// Those of `needles` that any file holds, in use or not. Opening a database's file would end this process's locks on it.
fn on_disk(home: &Path, needles: &[String]) -> Vec<String> {
    let files = fs::read_dir(home).unwrap().map(|file| file.unwrap().path());
    let bytes = std::process::Command::new("cat").args(files).output().unwrap().stdout;
    needles.iter().filter(|needle| memchr::memmem::find(&bytes, needle.as_bytes()).is_some()).cloned().collect()
}

fn user(id: &str) -> Subjects {
    Subjects { users: vec![id.into()], ..Subjects::default() }
}

#[tokio::test]
async fn nothing_on_disk_leads_to_an_erased_user_and_all_else_is_untouched() {
    let home = tempfile::tempdir().unwrap();
    let (home, stack) = (home.path(), stack(home.path()));
    let before_signing_in = ask(&stack, "Hello", json!({"session_id": "chat-of-ana"})).await;
    let ruled = ask(&stack, "A refund for the teapot", json!({"user_id": ANA, "session_id": "chat-of-ana"})).await;
    let ruling = Ruling { outcome: ReviewOutcome::Rejected, reviewer: "Bo".into(), reason: "Phoned her".into() };
    stack.reviews().resolve(ruled["review_id"].as_str().unwrap(), ruling).await.unwrap();
    let pending = ask(&stack, "A refund for the kettle", json!({"user_id": ANA, "session_id": ANA})).await;
    let opener = ask(&stack, "Hello", json!({"user_id": ANA})).await;
    let in_run = ask(&stack, "Hello", json!({"session_id": format!("run_{}", opener["id"].as_str().unwrap())})).await;
    let other = ask(&stack, "A refund for the toaster", json!({"user_id": "cy", "session_id": "chat-of-cy"})).await;
    let archive = stack.archive().unwrap();
    let proof = archive.prove_id(None, ruled["id"].as_str().unwrap()).await.unwrap();

    let recorded = [recorded_user(&KEY, ANA).unwrap(), recorded_session(&KEY, ANA).unwrap(), "chat-of-ana".into()];
    let mut traces = Vec::from_iter(recorded.iter().map(|id| state_suffix(&KEY, id).unwrap()).chain(recorded.clone()));
    traces.extend([before_signing_in, ruled, pending, opener, in_run].map(|it| it["id"].as_str().unwrap().to_owned()));
    traces.extend(["Phoned her", "kettle"].map(String::from));
    assert_eq!(on_disk(home, &traces), traces);

    let eraser = stack.eraser().unwrap();
    assert_eq!(eraser.count(&user(ANA)).await.unwrap(), 6);
    assert_eq!(eraser.erase(&user(ANA), "key-1").await.unwrap(), Erased { records: 6, reviews: 2, state_keys: 7 });
    assert_eq!(on_disk(home, &traces), Vec::<String>::new());

    let told = records(home).pop().unwrap();
    assert!(told["type"] == "erasure" && told["indexes"] == json!([0, 1, 2, 3, 4, 5]) && told["by"] == "key-1");
    let verified = Ledger::open(&data_dir(home)).unwrap().verify(Some(&proof.checkpoint)).unwrap();
    assert_eq!((verified.size, verified.erased), (8, 6));
    archive.prove_consistency(proof.checkpoint.clone()).await.unwrap().verify(&proof.checkpoint).unwrap();
    archive.prove_id(None, other["id"].as_str().unwrap()).await.unwrap();
    assert_eq!(stack.reviews().pending(None, 9).await.unwrap().len(), 1);
    assert_eq!(eraser.erase(&user(ANA), "").await.unwrap(), Erased::default());
    assert_eq!(eraser.erase(&user("cy"), "").await.unwrap(), Erased { records: 1, reviews: 1, state_keys: 3 });
}

#[tokio::test]
async fn other_callers_and_other_people_in_a_session_keep_their_records() {
    let home = tempfile::tempdir().unwrap();
    let (home, stack) = (home.path(), stack(home.path()));
    let (shop, bank) = (stack.for_caller("shop"), stack.for_caller("bank"));
    ask(&shop, "Hello", json!({"user_id": 42, "session_id": "s1"})).await;
    ask(&shop, "Hello", json!({"user_id": "cy", "session_id": "s1"})).await;
    ask(&bank, "Hello", json!({"session_id": "s1"})).await;
    ask(&bank, "Hello", json!({"user_id": "42"})).await;
    let erase = async |subjects: Subjects| {
        stack.eraser().unwrap().erase(&subjects, "").await.unwrap();
        records(home).pop().unwrap()["indexes"].clone()
    };
    assert_eq!(erase(Subjects { caller: Some("shop".into()), ..user("42") }).await, json!([0]));
    assert_eq!(erase(Subjects { sessions: vec!["s1".into()], ..Subjects::default() }).await, json!([1, 2]));
    assert_eq!(erase(user("42")).await, json!([3]));
    for nobody in [Subjects::default(), user("")] {
        assert!(matches!(stack.eraser().unwrap().erase(&nobody, "").await, Err(ErasureError::Nobody)));
    }
}

#[tokio::test]
async fn no_copy_stays_in_a_large_log_whose_pages_were_split_and_merged_and_no_append_is_lost() {
    let home = tempfile::tempdir().unwrap();
    let (home, data_dir) = (home.path(), data_dir(home.path()));
    let log = DatabaseAuditLog::open(&data_dir).unwrap();
    let session = |number: u64| format!("s{:016x}", (number % 1500).wrapping_mul(0x9e37_79b9_7f4a_7c15));
    let leaf = |number: u64| {
        let padding = "x".repeat((number * 37 % 700) as usize);
        let context = json!({"session_id": session(number)});
        json!({"id": format!("r{number}"), "timestamp": number, "context": context, "padding": padding}).to_string()
    };
    try_join_all((0..9000).map(|number| log.append("", leaf(number).into()))).await.unwrap();
    Ledger::open(&data_dir).unwrap().prune(1000.0).unwrap();
    let state = Arc::new(DatabaseState::in_memory(StateBounds::default()));
    let eraser = Eraser::new(log.archive().unwrap(), state, Arc::new(DatabaseReviews::in_memory()), &KEY);
    for round in 0..2 {
        let subjects = Subjects { sessions: (round..1500).step_by(3).map(session).collect(), ..Subjects::default() };
        let appends = async {
            for _ in 0..200 {
                log.append("", br#"{"id":"meanwhile"}"#.into()).await.unwrap();
            }
        };
        assert!(tokio::join!(eraser.erase(&subjects, ""), appends).0.unwrap().records > 2600);
        assert_eq!(on_disk(home, &subjects.sessions), Vec::<String>::new());
    }
    assert_eq!(records(home).iter().filter(|record| record["id"] == "meanwhile").count(), 400);
    let ledger = Ledger::open(&data_dir).unwrap();
    ledger.rotate_key().unwrap();
    assert_eq!(ledger.verify(None).unwrap().erased, 5333);
    assert_eq!(ledger.prune(9000.0).unwrap(), 1000..9000);
}

#[tokio::test]
async fn an_erasure_neither_hides_a_change_nor_can_be_imitated() {
    let home = tempfile::tempdir().unwrap();
    let (home, stack) = (home.path(), stack(home.path()));
    for name in ["ana", "bo", "cy"] {
        ask(&stack, "Hello", json!({"user_id": name})).await;
    }
    stack.eraser().unwrap().erase(&user("ana"), "").await.unwrap();
    let (ledger, database) =
        (Ledger::open(&data_dir(home)).unwrap(), rusqlite::Connection::open(home.join("audit.db")).unwrap());
    assert!(ledger.prove_index(0).unwrap_err().to_string().contains("it was erased"));
    let stand_in = AuditReader::open(&data_dir(home)).unwrap().next().unwrap().unwrap();
    assert!(DatabaseAuditLog::open(&data_dir(home)).unwrap().append("", stand_in).await.is_err());

    database.execute_batch("UPDATE records SET leaf = replace(leaf, 'allow', 'block') WHERE position = 2").unwrap();
    let refused = stack.eraser().unwrap().erase(&user("cy"), "").await;
    assert!(matches!(refused, Err(ErasureError::Log(AuditError::Tampered(Tampering::Edited { index: 2, .. })))));
    let imitate = "UPDATE records SET (id, leaf) =
        (SELECT id, replace(leaf, 'index\":0', 'index\":1') FROM records WHERE position = 0) WHERE position = 1";
    database.execute_batch(imitate).unwrap();
    assert!(matches!(ledger.verify(None), Err(AuditError::Tampered(Tampering::Edited { index: 1, .. }))));
}
