//! Several logs in one database, and what a writer to the database cannot hide.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;
use std::thread;

use safety_stack_host::{AppendError, AuditError, RunQuery, Storage, Subjects, Tampering};
use serde_json::json;

use crate::Place;
use crate::log::{append, eraser, id, leaves, record};

fn tampering(storage: &Storage) -> Option<Tampering> {
    let logs = storage.logs().unwrap();
    let verify = || logs.iter().try_for_each(|log| log.ledger()?.verify(None).map(drop));
    match storage.verify_list_of_logs().and_then(|()| verify()) {
        Ok(()) => None,
        Err(AuditError::Tampered(tampering)) => Some(tampering),
        Err(error) => panic!("{error}"),
    }
}

#[test]
fn replicas_that_start_at_once_make_one_schema() {
    let place = Place::postgres();
    thread::scope(|scope| {
        for storage in ["a", "b", "c", "a", "b", "c"].map(|name| place.replica(name)) {
            scope.spawn(move || drop(storage.audit_log().unwrap().append("", record(0, ""))));
        }
    });
    assert_eq!(place.sql("SELECT count(*), count(DISTINCT log) FROM records"), "6|3");
    assert_eq!(tampering(&place.replica("auditor")), None);
}

#[tokio::test]
async fn each_has_its_own_tree_and_reaches_the_others_records() {
    let place = Place::postgres();
    let (a, b) = (place.replica("a"), place.replica("b"));
    let (log_a, log_b) = (a.audit_log().unwrap(), b.audit_log().unwrap());
    append(&log_a, [0, 2, 4].into_iter(), "run").await;
    append(&log_b, [1, 3].into_iter(), "run").await;
    assert_eq!([leaves(&a).len(), leaves(&b).len()], [3, 2]);

    let (at_a, at_b) = (log_a.archive().unwrap(), log_b.archive().unwrap());
    let proof = at_a.prove_id(Some("ana"), &id(3)).await.unwrap().to_string();
    assert!(b.own_log().public_keys().unwrap().proof(&proof).is_ok());
    assert!(a.own_log().public_keys().unwrap().proof(&proof).is_err());
    assert_eq!(at_a.named_in(&proof).await.unwrap().replica(), Some("b"));
    assert!(at_a.prove_id(Some("bo"), &id(3)).await.is_err());

    let query = RunQuery { session: "run".into(), offset: 1, limit: 3, ..RunQuery::default() };
    let page = at_b.run("ana", query).await.unwrap();
    assert!(page.is_verified && page.has_more);
    assert!(
        Vec::from_iter(page.records.into_iter().map(|it| it.leaf)) == [1, 2, 3].map(|number| record(number, "run"))
    );

    assert_eq!(at_a.append_remote("edge", &record(9, "")).await, Ok(1));
    assert_eq!(at_b.append_remote("edge", &record(9, "")).await, Ok(0));
    assert_eq!(at_b.append_remote("edge", &record(0, "")).await, Err(AppendError::IdTaken(id(0))));

    let subjects = Subjects { sessions: vec!["run".into()], ..Subjects::default() };
    assert_eq!(eraser(&a).erase(&subjects, "").await.unwrap().records, 5);
    assert_eq!(tampering(&b), None);
}

#[tokio::test]
async fn an_erasure_that_failed_at_one_log_is_finished_by_running_it_again() {
    let place = Place::postgres();
    let (a, b) = (place.replica("a"), place.replica("b"));
    append(&a.audit_log().unwrap(), 0..1, "gone").await;
    let outcome = json!({"id": id(1), "type": "review", "decision_id": id(0), "reason": "Ana rang us"});
    b.audit_log().unwrap().append("", outcome.to_string().into()).await.unwrap();

    let subjects = Subjects { sessions: vec!["gone".into()], ..Subjects::default() };
    place.sql("ALTER TABLE records ADD CONSTRAINT refuses_b CHECK (log <> 2) NOT VALID");
    assert!(eraser(&a).erase(&subjects, "").await.is_err());
    place.sql("ALTER TABLE records DROP CONSTRAINT refuses_b");
    assert_eq!(eraser(&a).erase(&subjects, "").await.unwrap().records, 2);
    assert_eq!(place.sql("SELECT count(*) FROM records WHERE position('Ana rang' IN leaf) > 0"), "0");
    assert_eq!(tampering(&a), None);
}

#[tokio::test]
async fn the_planner_keeps_no_sample_of_what_may_be_erased() {
    let place = Place::postgres();
    append(&place.open().audit_log().unwrap(), 0..9, "ana-chat").await;
    place.sql("ANALYZE");
    let sampled = "SELECT string_agg(attname, ' ' ORDER BY attname) FROM pg_stats WHERE tablename LIKE 'records%'";
    assert_eq!(place.sql(sampled), "caller is_remote log nodes position seal");
}

#[tokio::test]
async fn a_replica_that_is_stuck_holds_up_no_other() {
    let place = Place::postgres();
    let (a, b) = (place.replica("a").audit_log().unwrap(), place.replica("b").audit_log().unwrap());
    let mut psql = place.server.as_ref().unwrap().psql().stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    writeln!(psql.stdin.as_mut().unwrap(), "BEGIN; SELECT replica FROM logs WHERE replica = 'a' FOR UPDATE;").unwrap();
    BufReader::new(psql.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();

    let stuck = a.append("", record(0, ""));
    append(&b, 1..9, "").await;
    let cause = stuck.await.unwrap_err();
    assert!(cause.contains("within 5 s") || cause.contains("timeout"), "{cause}");
    psql.wait().unwrap();
    append(&a, 9..10, "").await;
}

#[tokio::test]
async fn changes_made_without_the_secret_are_found() {
    let place = Place::postgres();
    let (a, auditor) = (place.replica("a"), || place.replica("auditor"));
    let log = a.audit_log().unwrap();
    append(&place.replica("b").audit_log().unwrap(), 10..13, "").await;
    append(&log, 0..3, "").await;
    place.sql("CREATE TABLE early AS TABLE logs");
    append(&log, 3..5, "").await;
    place.sql("CREATE TABLE saved_logs AS TABLE logs; CREATE TABLE saved_records AS TABLE records");
    let restore = "DELETE FROM records; INSERT INTO records TABLE saved_records;
        DELETE FROM logs; INSERT INTO logs OVERRIDING SYSTEM VALUE TABLE saved_logs";

    let cases = [
        (
            "UPDATE records SET leaf = leaf || ' '::bytea WHERE log = 1 AND position = 1",
            Tampering::Edited { index: 1, id: id(1) },
        ),
        ("UPDATE records SET caller = 'bo' WHERE log = 2 AND position = 0", Tampering::Edited { index: 0, id: id(10) }),
        ("DELETE FROM records WHERE log = 1 AND position = 2", Tampering::Removed { index: 2 }),
        ("DELETE FROM records WHERE log = 1 AND position = 4", Tampering::CutOff { index: 4, size: 5 }),
        ("UPDATE logs SET keys = (SELECT keys FROM logs WHERE log = 1)", Tampering::SealedKey),
        ("DELETE FROM logs WHERE log = 2", Tampering::LogRemoved { replica: "b".into() }),
    ];
    for (change, found) in cases {
        place.sql(change);
        assert_eq!(tampering(&auditor()), Some(found), "{change}");
        place.sql(restore);
    }
    assert_eq!(tampering(&auditor()), None);

    place.sql("DELETE FROM records WHERE log = 1 AND position > 2; UPDATE logs SET head = (SELECT head FROM early WHERE log = 1) WHERE log = 1");
    assert!(log.append("", record(5, "")).await.unwrap_err().contains("cut off at record 3"));
    assert!(place.replica("a").audit_log().is_err(), "its data directory remembers how far it had come");
    place.sql(restore);
    append(&log, 5..6, "").await;

    place.sql("DELETE FROM records WHERE log = 2; DELETE FROM logs WHERE log = 2");
    std::fs::remove_dir_all(place.home.path().join("b")).unwrap();
    place.replica("b").audit_log().unwrap();
    assert_eq!(tampering(&auditor()), Some(Tampering::LogRemoved { replica: "b".into() }));
    place.sql("UPDATE format SET log_list = ''");
    assert_eq!(tampering(&auditor()), Some(Tampering::LogList));
}
