use std::sync::Arc;

use futures_util::future::join_all;
use safety_stack_host::{AppendError, AuditLog, Eraser, RunQuery, StateBounds, Storage, Subjects};
use serde_json::json;

use crate::{Place, awkward_text};

on_both!(records_are_kept_found_and_proved, retention_erasure_and_rotation_leave_a_log_that_verifies);

pub fn id(number: u64) -> String {
    format!("00000000-0000-7000-8000-{number:012}")
}

/// Its timestamp is its number.
pub fn record(number: u64, session: &str) -> Vec<u8> {
    json!({"id": id(number), "timestamp": number, "decision": "allow", "context": {"session_id": session}})
        .to_string()
        .into()
}

pub async fn append(log: &Arc<dyn AuditLog>, numbers: impl Iterator<Item = u64>, session: &str) {
    let appended = join_all(numbers.map(|number| log.append("ana", record(number, session)))).await;
    appended.into_iter().for_each(Result::unwrap);
}

pub fn leaves(storage: &Storage) -> Vec<Vec<u8>> {
    storage.own_log().reader().unwrap().map(Result::unwrap).collect()
}

pub fn eraser(storage: &Storage) -> Eraser {
    let (log, key) = (storage.audit_log().unwrap().archive().unwrap(), [7; 32]);
    Eraser::new(log, storage.state(StateBounds::default()), storage.reviews(), &key)
}

async fn records_are_kept_found_and_proved(place: &Place) {
    let storage = place.open();
    let (log, second_process) = (storage.audit_log().unwrap(), place.open().audit_log().unwrap());
    let archive = log.archive().unwrap();
    append(&log, 0..2500, "long").await;
    let earlier = archive.checkpoint().await.unwrap();
    assert!(leaves(&storage) == Vec::from_iter((0..2500).map(|number| record(number, "long"))));

    for round in (2500..2600).step_by(10) {
        tokio::join!(append(&log, round..round + 5, ""), append(&second_process, round + 5..round + 10, ""));
    }
    let text = awkward_text();
    log.append(&text, record(2600, &text)).await.unwrap();
    let large = json!({"id": id(2601), "padding": "x".repeat(3 << 20)}).to_string().into_bytes();
    log.append("", large.clone()).await.unwrap();
    append(&log, 2602..2603, "").await;
    assert!(leaves(&storage)[2601] == large);
    assert_eq!(storage.own_log().ledger().unwrap().verify(Some(&earlier)).unwrap().size, 2603);

    archive.prove_id(Some("ana"), &id(77)).await.unwrap().verify(&record(77, "long")).unwrap();
    assert!(archive.prove_id(Some("bo"), &id(77)).await.is_err() && archive.prove_id(None, &text).await.is_err());
    archive.prove_consistency(earlier.clone()).await.unwrap().verify(&earlier).unwrap();
    let query = RunQuery { session: "long".into(), offset: 7, limit: 2, ..RunQuery::default() };
    let page = archive.run("ana", query.clone()).await.unwrap();
    assert!(page.is_verified && page.has_more && page.records[1].leaf == record(8, "long"));
    assert!(archive.run("bo", query).await.unwrap().records.is_empty());
    let query = RunQuery { session: text.clone(), limit: 9, ..RunQuery::default() };
    assert_eq!(archive.run(&text, query).await.unwrap().records.len(), 1);

    assert_eq!(archive.append_remote("edge", &record(9000, "")).await, Ok(1));
    assert_eq!(archive.append_remote("edge", &record(9000, "")).await, Ok(0));
    assert_eq!(archive.append_remote("edge", &record(5, "")).await, Err(AppendError::IdTaken(id(5))));
}

async fn retention_erasure_and_rotation_leave_a_log_that_verifies(place: &Place) {
    let storage = place.open();
    let (log, operator) = (storage.audit_log().unwrap(), place.open());
    let (archive, ledger) = (log.archive().unwrap(), operator.own_log().ledger().unwrap());
    append(&log, 0..37, "kept").await;
    let earlier = archive.checkpoint().await.unwrap();
    append(&log, 37..1500, "kept").await;
    append(&log, 1500..1503, "gone").await;

    assert_eq!(ledger.prune(1200.0).unwrap(), 0..1200);
    let subjects = Subjects { sessions: vec!["gone".into()], ..Subjects::default() };
    assert_eq!(eraser(&operator).erase(&subjects, "").await.unwrap().records, 3);
    let rotation = ledger.rotate_key().unwrap();
    append(&log, 1503..1504, "kept").await;

    assert_eq!(archive.public_keys().await.unwrap().current(), rotation.next());
    let verified = archive.ledger().unwrap().verify(Some(&earlier)).unwrap();
    assert_eq!((verified.size, verified.dropped, verified.erased), (1507, 1200, 3));
    archive.prove_consistency(earlier.clone()).await.unwrap().verify(&earlier).unwrap();
    archive.prove_id(None, &id(1200)).await.unwrap().verify(&record(1200, "kept")).unwrap();
    assert!(archive.prove_id(None, &id(1199)).await.is_err() && archive.prove_id(None, &id(1500)).await.is_err());
}
