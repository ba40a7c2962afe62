use std::process::Command;
use std::thread;

use crate::support::{BINARY, Run, User};

const REQUEST: &str = "{\"message\": \"Hello\"}\n";

#[test]
fn several_processes_create_and_append_to_one_log() {
    let user = User::new();
    let run = || user.command(&["check", "--offline", "--jsonl", "-"]).given_exits(REQUEST.repeat(300), 0).field("id");
    let mut ids = thread::scope(|scope| [(); 6].map(|()| scope.spawn(run)).map(|run| run.join().unwrap())).concat();
    let mut recorded = user.recorded_ids();
    ids.sort();
    recorded.sort();
    assert!(ids.len() == 1800 && recorded == ids);
    user.command(&["audit", "verify"]).exits(0).prints("1800 records");
}

#[test]
fn export_prints_the_stored_bytes_and_creates_nothing() {
    let user = User::new();
    user.command(&["audit", "export"]).exits(2).complains("no data directory");
    assert_eq!(user.command(&["audit", "export", "--data-dir", "."]).exits(0).stdout, "");
    assert_eq!(user.home.path().read_dir().unwrap().count(), 0);

    user.command(&["check", "--offline", "Hello"]).exits(0);
    let log = rusqlite::Connection::open(user.home.path().join("data/audit.db")).unwrap();
    let leaf: Vec<u8> = log.query_row("SELECT leaf FROM records", [], |row| row.get(0)).unwrap();
    assert_eq!(user.command(&["audit", "export"]).exits(0).stdout.as_bytes(), [&leaf[..], b"\n"].concat());
}

/// The system refuses to let any file grow past about 100 KiB.
fn on_a_full_disk(user: &User, arguments: &[&str]) -> Command {
    let mut shell = user.program("/bin/sh");
    shell.args(["-c", r#"trap '' XFSZ; ulimit -f 200; exec "$0" "$@""#, BINARY]).args(arguments);
    shell
}

#[test]
fn a_full_disk_releases_no_unrecorded_decision() {
    let user = User::new();
    user.command(&["check", "--offline", "Hello"]).exits(0);
    user.write("before", &user.command(&["audit", "checkpoint"]).exits(0).stdout);
    let output = on_a_full_disk(&user, &["check", "--offline", "--jsonl", "-"]).given_exits(REQUEST.repeat(2000), 3);
    output.complains("could not be recorded");
    let recorded = user.recorded_ids();
    assert!(output.field("id").iter().all(|id| recorded.contains(id)));
    user.command(&["check", "--offline", "Hello"]).exits(0);
    user.command(&["audit", "verify", "--checkpoint", "before"]).exits(0);
}

#[test]
fn without_strictness_a_full_disk_is_reported_and_decisions_go_on() {
    let user = User::new();
    user.write("lenient.toml", "audit.strict = false");
    user.command(&["check", "--offline", "Hello"]).exits(0);
    let arguments = ["check", "--offline", "--config", "lenient.toml", "--jsonl", "-"];
    let output = on_a_full_disk(&user, &arguments).given_exits(REQUEST.repeat(2000), 0);
    assert_eq!(output.complains("not recorded").field("decision"), ["allow"; 2000]);
    let hashed = output.lines().iter().filter(|decision| decision["hash"].is_string()).count();
    output.complains(&format!("missing from the audit log: {}\n", 2000 - hashed));

    user.command(&["check", "--offline", "Hello"]).exits(0);
    let records = user.command(&["audit", "export"]).exits(0).lines();
    let (gaps, decisions): (Vec<_>, Vec<_>) = records.iter().partition(|record| record["type"] == "gap");
    assert_eq!(decisions.len(), hashed + 2);
    assert_eq!(gaps.iter().map(|gap| gap["unrecorded"].as_u64().unwrap()).sum::<u64>(), 2000 - hashed as u64);
    user.command(&["audit", "verify"]).exits(0);
}

#[test]
fn an_unusable_data_directory_or_log_means_no_decision() {
    let user = User::new();
    user.write("file", "");
    user.write("audit.db", "This is no database, however long the file that holds it may be.");
    user.write("lenient.toml", "audit.strict = false");
    for data_dir in ["file", "."] {
        let check = || user.command(&["check", "--offline", "--data-dir", data_dir, "Hello"]);
        assert_eq!(check().exits(3).complains("cannot use").stdout, "");
        check().args(["--config", "lenient.toml"]).exits(0).complains("not recorded");
        check().args(["--plugin", "absent"]).exits(2);
    }
}
