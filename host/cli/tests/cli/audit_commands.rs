use serde_json::json;

use crate::support::{ATTACK, Output, Run, User};

impl User {
    /// In UTF-16, with its byte-order mark and CRLF.
    pub fn write_as_powershell_does(&self, name: &str, text: &str) {
        let text = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        let bytes = Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
        std::fs::write(self.home.path().join(name), bytes).unwrap();
    }

    pub fn audit(&self, arguments: &str, status: i32) -> Output {
        self.command(&["audit"]).args(arguments.split(' ')).exits(status)
    }

    /// Records an `allow`, a `modify` and a `block`, and gives their ids.
    fn record_three(&self) -> Vec<String> {
        let requests = [("Hello", "s1"), ("Mail me at ana@example.com", "ana@example.com"), (ATTACK, "s3")];
        let line =
            |(message, session)| format!("{}\n", json!({"message": message, "context": {"session_id": session}}));
        let mut check = self.command(&["check", "--offline", "--jsonl", "-"]);
        requests.map(|request| check.given_exits(line(request), 0).field("id")).concat()
    }

    fn change_log(&self, sql: &str) {
        rusqlite::Connection::open(self.home.path().join("data/audit.db")).unwrap().execute_batch(sql).unwrap();
    }
}

#[test]
fn proofs_and_exports_verify_with_only_the_public_key_however_they_were_saved() {
    let (operator, auditor) = (User::new(), User::new());
    let hand_over = |name: &str, arguments: &str| {
        let text = operator.audit(arguments, 0).stdout;
        for user in [&operator, &auditor] {
            user.write(name, &format!("\u{feff}{}\r\n", text.replace('\n', "\r\n")));
        }
        text
    };
    let ids = operator.record_three();
    let key = hand_over("key", "key");
    hand_over("old", "checkpoint");
    operator.record_three();
    hand_over("new", "checkpoint");
    hand_over("grown", "prove --checkpoint old");
    let proof = hand_over("proof", &format!("prove {}", ids[1]));
    let export = hand_over("export", "export");
    hand_over("first", "export --checkpoint old");
    hand_over("record", &format!("show --json {}", ids[1]));
    hand_over("other", &format!("show --json {}", ids[0]));
    assert_eq!(operator.audit("prove --index 1", 0).stdout, proof);
    operator.audit("verify --checkpoint old --key key", 0).prints("6 records");

    let verify = |arguments: &str, status| auditor.audit(&format!("verify --key key {arguments}"), status);
    auditor.audit(&format!("verify --key {} --proof proof", key.trim()), 0).prints(&ids[1]);
    verify("--proof proof --record record", 0).prints("record 1 in a log of 6");
    verify("--checkpoint new", 2).complains("with an --export and its --checkpoint");
    verify("--proof proof --record other", 1).complains("does not show this record");
    verify("--proof grown --checkpoint old", 0).prints("from 3 to 6");
    verify("--proof grown --checkpoint new", 1).complains("starts from 3");
    verify("--proof grown", 2).complains("--checkpoint");
    verify("--proof export", 1);
    verify("--proof -", 2).complains("name a file");
    verify("--export export --checkpoint new", 0);
    verify("--export first --checkpoint old", 0);
    verify("--export first --checkpoint new", 1).complains("cut off");
    verify("--export export --checkpoint old", 1).complains("nothing vouches for the 3 records");
    for name in ["key", "proof", "record", "export", "new"] {
        let text = std::fs::read_to_string(auditor.home.path().join(name)).unwrap();
        auditor.write_as_powershell_does(name, &text.trim_start_matches('\u{feff}').replace('\r', ""));
    }
    verify("--proof proof --record record", 0).prints("record 1 in a log of 6");
    verify("--export export --checkpoint new", 0).prints("6 records");
    auditor.write_as_powershell_does("export", &export.replacen("block", "allow", 1));
    verify("--export export --checkpoint new", 1).complains("edited");
    assert!(!auditor.home.path().join("data").exists());

    auditor.record_three();
    auditor.audit("verify --proof proof", 1).complains("not signed by this key");
    auditor.audit("verify --checkpoint old", 1).complains("not signed by this key");
    auditor.audit("verify --key key", 1).complains("another key");
}

#[test]
fn verify_names_the_record_and_a_cut_off_log_takes_no_more() {
    let user = User::new();
    user.audit("verify", 2).complains("no data directory");
    user.audit("verify --data-dir .", 1).complains("no audit log");
    let ids = user.record_three();
    user.audit("verify", 0).prints("3 records");
    user.audit("prove absent", 2).complains("no record with the id absent");
    user.audit("prove --index 3", 2).complains("it has 3");
    user.change_log("DELETE FROM records WHERE position = 2");
    user.audit("verify", 1).complains("cut off at record 2");
    user.audit("checkpoint", 1);
    user.command(&["check", "--offline", "Hello"]).exits(3).complains("cut off");
    user.change_log("UPDATE records SET leaf = replace(leaf, 'modify', 'allow')");
    user.audit("verify", 1).complains(&format!("record 1 (id {}) was edited", ids[1]));
    user.write("data/audit.db", "This is no database, however long the file that holds it may be.");
    user.audit("verify", 1).complains("not a database");
}

#[test]
fn show_filters_by_time_session_decision_and_rule() {
    let user = User::new();
    let ids = user.record_three();
    let second = user.audit("export", 0).lines()[1]["timestamp"].to_string();
    for (filter, expected) in [
        ("--session s1", &ids[..1]),
        ("--session ana@example.com", &ids[1..2]),
        ("--decision BLOCK --decision modify", &ids[1..]),
        ("--rule pii", &ids[1..2]),
        ("--rule pii.email --decision block", &[]),
        ("--rule pi", &[]),
        (&format!("--since {second}"), &ids[1..]),
        (&format!("--until {second}"), &ids[..1]),
        ("--since 1h --until 9999-01-01", &ids[..]),
        ("--until 2020-01-01T09:30+02:00", &[]),
    ] {
        assert_eq!(user.audit(&format!("show --json {filter}"), 0).field("id"), expected, "{filter}");
    }
    user.audit("show --since soon", 2).complains("2027-01-31");
    user.audit("show", 0).prints(&format!("{}  modify", ids[1])).prints("pii.email");
}

#[test]
fn show_names_an_outage_before_the_rule_that_only_masked() {
    let user = User::new();
    user.command(&["check", "Mail me at ana@example.com"]).exits(12);
    user.audit("show", 0).prints("block     tier1_unavailable pii.email");
}

#[test]
fn show_keeps_a_record_from_controlling_the_terminal() {
    let user = User::new();
    user.record_three();
    user.change_log(
        r#"UPDATE records SET leaf = '{"id":"a","type":"\u001b[2J","timestamp":1e300,"why":"\u009b\u202e"}'"#,
    );
    for arguments in ["show", "show a"] {
        let shown = user.audit(arguments, 0);
        assert!(!shown.prints(r"\u{1b}[2J").stdout.contains(['\u{1b}', '\u{9b}', '\u{202e}']));
    }
}
