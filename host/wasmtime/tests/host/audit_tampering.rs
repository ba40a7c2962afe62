use std::fs;

use futures_util::future::try_join_all;
use safety_stack_host::{AuditError, AuditLog, DataDir, DatabaseAuditLog, Ledger, Storage, Tampering};
use safety_stack_transparency::{Checkpoint, Frontier, leaf_hash};
use tempfile::TempDir;

pub struct Log {
    pub home: TempDir,
    pub data_dir: DataDir,
}

impl Log {
    pub async fn of_ten() -> Self {
        let home = tempfile::tempdir().unwrap();
        let log = Self { data_dir: DataDir::locate(Some(home.path().into())).unwrap(), home };
        log.append(0..10).await.unwrap();
        log
    }

    pub async fn append(&self, numbers: std::ops::Range<u64>) -> Result<(), String> {
        let log = Storage::Folder(self.data_dir.clone()).audit_log_on_first_append();
        let leaves = numbers.map(|number| format!(r#"{{"id":"r{number}","decision":"block"}}"#));
        try_join_all(leaves.map(|leaf| log.append("", leaf.into()))).await.map(drop)
    }

    pub fn database(&self) -> rusqlite::Connection {
        rusqlite::Connection::open(self.data_dir.audit_log_path()).unwrap()
    }

    pub fn ledger(&self) -> Ledger {
        Ledger::open(&self.data_dir).unwrap()
    }

    pub fn finding(&self, earlier: Option<&Checkpoint>) -> Option<Tampering> {
        match Ledger::open(&self.data_dir).and_then(|ledger| ledger.verify(earlier)) {
            Ok(_) => None,
            Err(AuditError::Tampered(tampering)) => Some(tampering),
            Err(other) => panic!("{other}"),
        }
    }

    /// Gives what puts these files back as they are now.
    pub fn back_up<const N: usize>(&self, names: [&str; N]) -> impl Fn() + use<N> {
        let files = names.map(|name| self.home.path().join(name)).map(|path| (fs::read(&path).unwrap(), path));
        move || files.iter().for_each(|(bytes, path)| fs::write(path, bytes).unwrap())
    }

    /// Rebuilds the tree and the head's size and root, as anyone can.
    fn recompute_hashes(&self) {
        let (database, mut frontier) = (self.database(), Frontier::default());
        let mut select = database.prepare("SELECT position, CAST(leaf AS BLOB) FROM records").unwrap();
        let rows: Vec<(i64, Vec<u8>)> =
            select.query_map([], |row| row.try_into()).unwrap().map(Result::unwrap).collect();
        for (position, leaf) in rows {
            let mut nodes = Vec::new();
            frontier.push(leaf_hash(&leaf), |node| nodes.extend_from_slice(node));
            database.execute("UPDATE records SET nodes = ? WHERE position = ?", (nodes, position)).unwrap();
        }
        let head = [&frontier.size().to_be_bytes()[..], &frontier.head().root].concat();
        database.execute("UPDATE head SET sealed = CAST(? || substr(sealed, 41) AS BLOB)", [head]).unwrap();
    }
}

#[tokio::test]
async fn each_change_to_the_records_is_named_even_with_hashes_recomputed_and_after_more_use() {
    let edited = |index: u64| Tampering::Edited { index, id: format!("r{index}") };
    let reordered = Tampering::Reordered { index: 3, id: "r3".into(), found_at: 6 };
    let swap = |columns: &str| {
        format!(
            "CREATE TEMP TABLE old AS SELECT * FROM records; UPDATE records SET ({columns}) =
             (SELECT {columns} FROM old WHERE old.position = 9 - records.position) WHERE position IN (3, 6)"
        )
    };
    let remove = "DELETE FROM records WHERE position = 4;";
    let changes = [
        ("UPDATE records SET leaf = replace(leaf, 'block', 'allow') WHERE position = 4".into(), edited(4)),
        ("UPDATE records SET leaf = replace(leaf, 'block', 'allow') WHERE position = 9".into(), edited(9)),
        ("UPDATE records SET seal = substr(seal, 1, 9) WHERE position = 0".into(), edited(0)),
        ("UPDATE records SET id = 'x' WHERE position = 2".into(), Tampering::Edited { index: 2, id: "x".into() }),
        ("UPDATE records SET caller = 'x' WHERE position = 5".into(), edited(5)),
        ("UPDATE records SET session = 'x' WHERE position = 5".into(), edited(5)),
        ("UPDATE records SET is_remote = 1 WHERE position = 5".into(), edited(5)),
        (remove.into(), Tampering::Removed { index: 4 }),
        (
            format!("{remove} UPDATE records SET position = position - 1 WHERE position > 4"),
            Tampering::Removed { index: 4 },
        ),
        (swap("leaf"), reordered.clone()),
        (swap("leaf, id"), reordered.clone()),
        (swap("leaf, id, nodes, seal"), reordered),
        ("DELETE FROM records WHERE position > 7".into(), Tampering::CutOff { index: 8, size: 10 }),
        ("DELETE FROM records; DELETE FROM head".into(), Tampering::CutOff { index: 0, size: 10 }),
    ];
    for (change, expected) in changes {
        for recompute in [false, true] {
            let log = Log::of_ten().await;
            log.database().execute_batch(&change).unwrap();
            if recompute {
                log.recompute_hashes();
            }
            assert_eq!(log.finding(None).as_ref(), Some(&expected), "{change}");
            let _ = (log.append(10..13).await, log.ledger().checkpoint());
            assert_eq!(log.finding(None).as_ref(), Some(&expected), "after more use: {change}");
        }
    }
}

#[tokio::test]
async fn changes_to_the_tree_are_found_and_never_signed() {
    let changes = [
        ("UPDATE records SET nodes = zeroblob(128) WHERE position = 7", Tampering::Hashes { index: 7 }),
        ("UPDATE head SET sealed = zeroblob(72)", Tampering::Head),
        ("INSERT INTO records SELECT 10, 'x', '', NULL, 0, nodes, seal, leaf FROM records WHERE position = 2", {
            Tampering::Added { index: 10, id: "x".into() }
        }),
    ];
    for (change, expected) in changes {
        let log = Log::of_ten().await;
        log.database().execute_batch(change).unwrap();
        assert_eq!(log.finding(None), Some(expected));
        assert!(log.append(10..11).await.is_err() && log.ledger().checkpoint().is_err(), "{change}");
    }
}

#[tokio::test]
async fn an_edited_record_is_neither_signed_nor_proved() {
    let log = Log::of_ten().await;
    let honest = log.ledger().checkpoint().unwrap();
    log.database().execute_batch("UPDATE records SET leaf = '{}' WHERE position = 4").unwrap();
    assert_eq!(log.ledger().checkpoint().unwrap(), honest);
    assert!(matches!(log.ledger().prove_id("r4"), Err(AuditError::Tampered(Tampering::Edited { index: 4, .. }))));
    log.recompute_hashes();
    assert!(log.ledger().checkpoint().is_err());
}

#[tokio::test]
async fn an_older_database_is_found_with_no_checkpoint_and_not_extended() {
    let log = Log::of_ten().await;
    let restore = log.back_up(["audit.db"]);
    log.append(10..11).await.unwrap();
    restore();
    assert_eq!(log.finding(None), Some(Tampering::CutOff { index: 10, size: 11 }));
    assert!(log.append(11..12).await.unwrap_err().contains("cut off at record 10"));
    assert!(log.ledger().checkpoint().is_err());
}

#[tokio::test]
async fn a_crash_between_the_commit_and_the_anchor_does_no_harm() {
    let log = Log::of_ten().await;
    let restore = log.back_up(["audit.head"]);
    log.append(10..13).await.unwrap();
    restore();
    assert_eq!(log.finding(None), None);
    assert_eq!(log.ledger().checkpoint().unwrap().head().size, 13);
}

#[tokio::test]
async fn a_rewrite_with_the_key_is_found_by_an_earlier_checkpoint() {
    let log = Log::of_ten().await;
    let restore = log.back_up(["audit.db", "audit.head"]);
    log.append(10..12).await.unwrap();
    let earlier = log.ledger().checkpoint().unwrap();
    restore();
    assert_eq!(log.finding(Some(&earlier)), Some(Tampering::CutOff { index: 10, size: 12 }));
    log.append(20..25).await.unwrap();
    assert_eq!(log.finding(None), None);
    assert_eq!(log.finding(Some(&earlier)), Some(Tampering::Rewritten { size: 12 }));
    assert!(log.ledger().prove_consistency(&earlier).is_err());
}

#[tokio::test]
async fn a_deleted_or_emptied_file_is_found_and_not_made_again() {
    for (name, emptied, expected) in [
        ("audit.db", false, Tampering::Deleted),
        ("audit.db", true, Tampering::Deleted),
        ("audit.head", false, Tampering::Anchor),
        ("audit.head", true, Tampering::Anchor),
        ("audit.key", false, Tampering::NoKey),
    ] {
        let log = Log::of_ten().await;
        let path = log.home.path().join(name);
        if emptied { fs::write(path, "") } else { fs::remove_file(path) }.unwrap();
        assert!(log.append(10..11).await.is_err(), "{name}");
        assert_eq!(log.finding(None), Some(expected));
    }
}

#[tokio::test]
async fn a_running_writer_notices_that_its_database_is_gone() {
    let log = Log::of_ten().await;
    let writer = DatabaseAuditLog::open(&log.data_dir).unwrap();
    fs::remove_file(log.data_dir.audit_log_path()).unwrap();
    assert!(writer.append("", b"{}".into()).await.unwrap_err().contains("deleted"));
}
