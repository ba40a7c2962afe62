use std::sync::Barrier;
use std::thread;

use futures_util::future::try_join_all;
use safety_stack_host::{
    AuditLog, AuditReader, BuildError, DataDir, Input, SqliteAuditLog, Stack, StorageError, Verdict,
};

use crate::support::offline;

fn leaves(data_dir: &DataDir) -> Vec<Vec<u8>> {
    AuditReader::open(data_dir).unwrap().collect::<Result<_, _>>().unwrap()
}

#[tokio::test]
async fn leaves_are_readable_once_acknowledged_exactly_and_in_order() {
    let home = tempfile::tempdir().unwrap();
    let data_dir = DataDir::locate(Some(home.path().into())).unwrap();
    let log = SqliteAuditLog::open(&data_dir).unwrap();
    let written: Vec<_> = (0..5000u32).map(|number| number.to_be_bytes().repeat(200)).collect();
    try_join_all(written.iter().map(|leaf| log.append(leaf.clone()))).await.unwrap();
    assert!(leaves(&data_dir) == written);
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
                    drop(SqliteAuditLog::open(&data_dir).unwrap().append(b"{}".into()));
                });
            }
        });
        assert_eq!(leaves(&data_dir).len(), 6);
    }
}

#[tokio::test]
async fn a_newer_format_is_refused() {
    let home = tempfile::tempdir().unwrap();
    rusqlite::Connection::open(home.path().join("audit.db")).unwrap().pragma_update(None, "user_version", 2).unwrap();
    let strict = Stack::builder(offline()).data_dir(home.path()).build();
    assert!(matches!(strict, Err(BuildError::Storage(StorageError::NewerFormat { version: 2, .. }))));

    let mut settings = offline();
    settings.audit.strict = false;
    let lenient = Stack::builder(settings).data_dir(home.path()).build().unwrap();
    let decided = lenient.check(Input::Text("Hello".into())).await.unwrap();
    assert_eq!(decided.verdict, Verdict::Allow);
    assert!(decided.failures.concat().contains("needs a newer safety-stack"));
}
