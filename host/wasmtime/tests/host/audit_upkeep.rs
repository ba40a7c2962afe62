//! Retention and rotation of the key.

use std::fs;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use futures_util::future::try_join_all;
use safety_stack_host::{AuditError, AuditLog, AuditReader, DataDir, DatabaseAuditLog, Entry, Tampering};
use safety_stack_transparency::{Checkpoint, KeyHistory, Rotation, StandIn};
use serde_json::{Value, json};

use crate::audit_tampering::Log;

impl Log {
    fn empty() -> Self {
        let home = tempfile::tempdir().unwrap();
        Self { data_dir: DataDir::locate(Some(home.path().into())).unwrap(), home }
    }

    /// Each is dated with its number.
    async fn append_dated(&self, numbers: Range<u64>) {
        let log = DatabaseAuditLog::open(&self.data_dir).unwrap();
        let leaf = |number| json!({"id": format!("r{number}"), "timestamp": number, "padding": "x".repeat(900)});
        try_join_all(numbers.map(|number| log.append("", leaf(number).to_string().into()))).await.unwrap();
    }

    fn records(&self) -> Vec<Value> {
        let reader = AuditReader::open(&self.data_dir).unwrap();
        reader.map(|leaf| serde_json::from_slice(&leaf.unwrap()).unwrap()).collect()
    }

    fn bytes(&self) -> u64 {
        fs::read_dir(self.home.path()).unwrap().map(|file| file.unwrap().metadata().unwrap().len()).sum()
    }

    fn key_file(&self) -> Vec<u8> {
        fs::read(self.home.path().join("audit.key")).unwrap()
    }
}

#[tokio::test]
async fn after_each_drop_every_checkpoint_and_remaining_record_can_still_be_proved() {
    let (log, mut checkpoints, mut size) = (Log::empty(), Vec::<Checkpoint>::new(), 0);
    for next in [0, 1, 2, 7, 64, 65, 333, 1023, 1024, 1500, 3071, 3100] {
        log.append_dated(size..next).await;
        checkpoints.push(log.ledger().checkpoint().unwrap());
        size = next;
    }
    let (ledger, mut first) = (log.ledger(), 0);
    for before in [1, 5, 64, 700, 2999, 3100] {
        assert_eq!(ledger.prunable(before as f64).unwrap(), first..before);
        assert_eq!(ledger.prune(before as f64).unwrap(), first..before);
        for earlier in &checkpoints {
            ledger.prove_consistency(earlier).unwrap().verify(earlier).unwrap();
            assert_eq!(ledger.verify(Some(earlier)).unwrap().dropped, before);
        }
        for index in (before..size).step_by(97).chain([before]) {
            let proof = ledger.prove_index(index).unwrap();
            proof.verify(proof.record.as_ref().unwrap()).unwrap();
        }
        assert!(ledger.prove_index(before - 1).unwrap_err().to_string().contains("retention dropped it"));
        let told = log.records().pop().unwrap();
        assert!(told["type"] == "retention" && told["first"] == before && told["records"] == before - first, "{told}");
        first = before;
    }
    assert!(ledger.prune(3100.0).unwrap().is_empty());
    log.append_dated(5000..9000).await;
    checkpoints.iter().for_each(|earlier| ledger.prove_consistency(earlier).unwrap().verify(earlier).unwrap());
}

#[tokio::test]
async fn dropping_frees_the_space_while_the_log_is_open() {
    let log = Log::empty();
    log.append_dated(0..6000).await;
    let (ledger, full) = (log.ledger(), log.bytes());
    ledger.prune(5900.0).unwrap();
    assert!(full > 6_000_000 && log.bytes() < 300_000, "{full} bytes became {}", log.bytes());
}

#[tokio::test]
async fn a_wrong_date_neither_stops_retention_nor_drops_recent_records() {
    let log = Log::empty();
    let writer = DatabaseAuditLog::open(&log.data_dir).unwrap();
    for timestamp in [json!(1), json!(1e15), Value::Null, json!(2), Value::Null, json!(500), json!(3)] {
        writer.append("", json!({"timestamp": timestamp}).to_string().into()).await.unwrap();
    }
    assert_eq!(log.ledger().prune(100.0).unwrap(), 0..4);
}

#[tokio::test]
async fn a_drop_without_the_key_is_told_from_retention() {
    let further = "UPDATE head SET sealed = CAST(substr(sealed, 1, 47) || x'15' || substr(sealed, 49) AS BLOB)";
    for (change, expected) in [
        ("DELETE FROM records WHERE position = 20".into(), Tampering::Removed { index: 20 }),
        (format!("DELETE FROM records WHERE position = 20; {further}"), Tampering::Head),
        ("DELETE FROM named_values".into(), Tampering::Dropped { first: 20 }),
        ("UPDATE kept_nodes SET nodes = zeroblob(160) WHERE position = 15".into(), Tampering::Dropped { first: 20 }),
        ("UPDATE kept_nodes SET nodes = zeroblob(64) WHERE position = 5".into(), Tampering::Rewritten { size: 5 }),
    ] {
        let log = Log::empty();
        log.append_dated(0..5).await;
        log.ledger().checkpoint().unwrap();
        log.append_dated(5..30).await;
        log.ledger().prune(20.0).unwrap();
        log.database().execute_batch(&change).unwrap();
        assert_eq!(log.finding(None), Some(expected), "{change}");
    }
}

#[tokio::test]
async fn neither_retention_nor_rotation_hides_a_change() {
    let edited = Tampering::Edited { index: 4, id: "r4".into() };
    for (change, expected) in [
        ("UPDATE records SET leaf = replace(leaf, 'xx', 'x') WHERE position = 4", edited.clone()),
        ("UPDATE records SET caller = 'x' WHERE position = 4", edited),
        ("DELETE FROM records WHERE position = 4", Tampering::Removed { index: 4 }),
        ("UPDATE records SET nodes = zeroblob(32) WHERE position = 4", Tampering::Hashes { index: 4 }),
    ] {
        let log = Log::empty();
        log.append_dated(0..10).await;
        log.database().execute_batch(change).unwrap();
        assert!(matches!(log.ledger().prune(8.0), Err(AuditError::Tampered(found)) if found == expected), "{change}");
        log.ledger().rotate_key().unwrap();
        assert_eq!(log.finding(None), Some(expected));
    }
}

#[tokio::test]
async fn a_reader_is_told_of_what_was_dropped_ahead_of_it() {
    let log = Log::empty();
    log.append_dated(0..10).await;
    let mut reader = AuditReader::open(&log.data_dir).unwrap().starting_at(3);
    log.ledger().prune(6.0).unwrap();
    let Some(Entry::Dropped(missed, line)) = reader.next_entry().unwrap() else { panic!("nothing was dropped") };
    let stand_in = StandIn::open(&line, &log.data_dir.audit_keys().unwrap()).unwrap().unwrap();
    assert_eq!((missed, stand_in.end(), reader.count()), (3..6, 6, 4));
}

#[tokio::test]
async fn a_running_writer_takes_up_the_new_key_and_the_old_secret_is_then_useless() {
    let log = Log::empty();
    log.append_dated(0..10).await;
    log.ledger().prune(3.0).unwrap();
    let writer = DatabaseAuditLog::open(&log.data_dir).unwrap();
    let archive = writer.archive().unwrap();
    let (old_checkpoint, old_secret) = (archive.checkpoint().await.unwrap(), log.key_file());
    let (old_key, restore_key) = (log.data_dir.audit_keys().unwrap().current().clone(), log.back_up(["audit.key"]));
    let old_seal: Vec<u8> =
        log.database().query_row("SELECT seal FROM records WHERE position = 5", [], |row| row.get(0)).unwrap();

    let rotation = log.ledger().rotate_key().unwrap();
    writer.append("", b"{}".into()).await.unwrap();
    let new_checkpoint = archive.checkpoint().await.unwrap().to_string();
    assert!(Checkpoint::open(&new_checkpoint, &old_key).is_err() && rotation.next().name() == old_key.name());
    assert!(!log.key_file().windows(32).any(|bytes| bytes == old_secret));

    let note = log.records().into_iter().find(|record| record["type"] == "key_rotation").unwrap()["note"].clone();
    let trusted = KeyHistory::new(old_key, Rotation::read_all(note.as_str().unwrap()).unwrap()).unwrap();
    assert_eq!(trusted.checkpoint(&new_checkpoint).unwrap().head().size, 13);
    archive.prove_consistency(old_checkpoint.clone()).await.unwrap().verify(&old_checkpoint).unwrap();
    assert_eq!(log.finding(Some(&old_checkpoint)), None);

    log.database().execute("UPDATE records SET seal = ? WHERE position = 5", [old_seal]).unwrap();
    assert_eq!(log.finding(None), Some(Tampering::Edited { index: 5, id: "r5".into() }));
    restore_key();
    assert!(writer.append("", b"{}".into()).await.is_err() && log.ledger().checkpoint().is_err());
}

#[tokio::test]
async fn a_rotation_that_stored_only_its_key_leaves_the_log_working_and_is_finished_later() {
    let log = Log::of_ten().await;
    let (old_secret, restore) = (log.key_file(), log.back_up(["audit.db", "audit.head"]));
    let rotation = log.ledger().rotate_key().unwrap();
    restore();
    let mut keys = log.key_file();
    keys[32..64].copy_from_slice(&old_secret);
    fs::write(log.home.path().join("audit.key"), keys).unwrap();

    log.append(10..12).await.unwrap();
    assert!(log.ledger().verify(None).unwrap().is_rotating);
    assert_eq!(log.ledger().finish_rotation().unwrap(), Some(rotation));
    let verified = log.ledger().verify(None).unwrap();
    assert!(!verified.is_rotating && verified.size == 13 && log.records()[12]["type"] == "key_rotation");
    assert_eq!(log.ledger().finish_rotation().unwrap(), None);
}

#[tokio::test]
async fn appends_proofs_and_verification_go_on_through_upkeep() {
    let log = Log::empty();
    log.append_dated(0..3000).await;
    let (writer, is_done) = (DatabaseAuditLog::open(&log.data_dir).unwrap(), AtomicBool::new(false));
    let (archive, earlier) = (writer.archive().unwrap(), log.ledger().checkpoint().unwrap());
    let upkeep = async {
        for round in 1..=4 {
            let work = archive.upkeep(move |ledger| ledger.prune(f64::from(round) * 600.0).and(ledger.rotate_key()));
            work.await.unwrap();
        }
        is_done.store(true, Relaxed);
    };
    let appends = async {
        let mut count = 0;
        while !is_done.load(Relaxed) {
            writer.append("", format!(r#"{{"id":"n{count}"}}"#).into()).await.unwrap();
            archive.prove_id(None, &format!("n{count}")).await.unwrap();
            count += 1;
        }
        count
    };
    let checks = async {
        while !is_done.load(Relaxed) {
            let (ledger, earlier) = (log.ledger(), earlier.clone());
            tokio::task::spawn_blocking(move || ledger.verify(Some(&earlier))).await.unwrap().unwrap();
        }
    };
    let ((), count, ()) = tokio::join!(upkeep, appends, checks);
    let verified = log.ledger().verify(Some(&earlier)).unwrap();
    assert_eq!((verified.size, verified.dropped), (3008 + count, 2400));
}
