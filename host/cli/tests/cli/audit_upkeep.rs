//! Retention, erasure, rotation and following, from the command line.

use std::io::{BufRead, BufReader};
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::{Run, User};

impl User {
    fn record_for(&self, users: &[&str]) -> Vec<String> {
        let line = |user| format!("{}\n", json!({"message": "Hello", "context": {"user_id": user}}));
        let lines = String::from_iter(users.iter().map(line));
        self.command(&["check", "--offline", "--jsonl", "-"]).given_exits(lines, 0).field("id")
    }

    /// A time after all that has been recorded, and before all that will be.
    fn now(&self) -> String {
        thread::sleep(Duration::from_millis(5));
        let now = std::time::UNIX_EPOCH.elapsed().unwrap().as_secs_f64();
        thread::sleep(Duration::from_millis(5));
        now.to_string()
    }

    fn hand_over(&self, auditor: &User, name: &str, arguments: &str) -> String {
        let text = self.audit(arguments, 0).stdout;
        self.write(name, &text);
        auditor.write(name, &format!("\u{feff}{}\r\n", text.replace('\n', "\r\n")));
        text
    }
}

#[test]
fn an_auditor_with_the_first_key_can_check_a_log_that_was_pruned_erased_and_rotated() {
    let (operator, auditor) = (User::new(), User::new());
    let hand_over = |name, arguments: &str| operator.hand_over(&auditor, name, arguments);
    operator.record_for(&["ana", "bo"]);
    let first_key = hand_over("key", "key");
    hand_over("oldest", "checkpoint");
    hand_over("dropped.proof", "prove --index 0");
    operator.record_for(&["bo"]);
    let cutoff = operator.now();
    let kept = operator.record_for(&["bo"]);
    operator.record_for(&["ana"]);
    hand_over("old", "checkpoint");
    hand_over("erased.proof", "prove --index 4");

    operator.audit(&format!("prune --before {cutoff} --dry-run"), 0).prints("Would drop 3 records");
    operator.audit(&format!("prune --before {cutoff}"), 0).prints("Dropped 3 records");
    operator.audit("erase --user ana --dry-run", 0).prints("Would erase 1 record.");
    operator.audit("erase --user ana", 0).prints("Erased 1 record,");
    auditor.write("early", &operator.audit("export --checkpoint old", 0).stdout);
    operator.audit("rotate-key", 0);
    let last_key = hand_over("last.key", "rotate-key");
    assert!(last_key != first_key && last_key == operator.audit("key", 0).stdout);
    hand_over("rotations", "key --rotations");
    hand_over("new", "checkpoint");
    hand_over("grown", "prove --checkpoint oldest");
    hand_over("kept.proof", &format!("prove {}", kept[0]));
    hand_over("part", "export --checkpoint old");
    let export = hand_over("export", "export");

    let gone = "Retention dropped the first 3. Erasure left only the hash of 1.";
    operator.audit("verify --key key --checkpoint oldest", 0).prints("9 records").prints(gone);
    operator.audit("show", 0).prints("erased").prints("retention").prints("erasure").prints("key_rotation");
    auditor.audit("verify --key key --proof dropped.proof", 0);
    auditor.audit("verify --key key --proof kept.proof", 1).complains("--rotations");
    for key in ["key", "last.key"] {
        let verify = |what: &str| auditor.audit(&format!("verify --key {key} --rotations rotations {what}"), 0);
        ["dropped", "erased", "kept"].iter().for_each(|name| drop(verify(&format!("--proof {name}.proof"))));
        verify("--proof grown --checkpoint oldest");
        for files in ["export --checkpoint new", "part --checkpoint old", "early --checkpoint old"] {
            verify(&format!("--export {files}")).prints(gone);
        }
    }

    let lines: Vec<_> = export.lines().collect();
    let moved = lines[2].replace(r#""index":4"#, r#""index":3"#);
    for (forged, complaint) in [
        (lines[1..].to_vec(), "removed"),
        ([&[lines[0], &moved], &lines[2..]].concat(), "not signed by this key"),
        ([&[r#"{"decision":"allow"}"#], &lines[..]].concat(), "export again"),
    ] {
        auditor.write("forged", &forged.join("\n"));
        auditor
            .audit("verify --key key --rotations rotations --export forged --checkpoint new", 1)
            .complains(complaint);
    }
    operator.audit("export --checkpoint oldest", 2).complains("dropped every record");
}

#[test]
fn mistakes_delete_nothing() {
    let user = User::new();
    let ids = user.record_for(&["ana"]);
    user.audit("prune --before 6m", 2).complains("`min` or `months`");
    user.audit("prune --before 2999-01-01", 2).complains("in the future");
    user.audit("prune --before 6months", 0).prints("No record");
    user.audit("erase", 2).complains("--user");
    user.audit("erase --user=", 2).complains("no empty one");
    user.audit("erase --user ana --data-dir elsewhere", 2);
    user.audit("export --from 2", 2).complains("next index is 1");
    assert_eq!(user.recorded_ids(), ids);
    user.audit("erase --user Ana", 0).prints("Erased 0 records").complains("letter case");
}

#[test]
fn a_follower_resumes_with_nothing_skipped_or_repeated_and_ends_when_its_pipe_is_closed() {
    let user = User::new();
    std::fs::create_dir(user.home.path().join("data")).unwrap();
    let mut seen: Vec<Value> = Vec::new();
    for round in 0..3 {
        let from = seen.len().to_string();
        let mut follower =
            user.command(&["audit", "export", "--follow", "--with-index", "--from", &from]).spawn().unwrap();
        let mut lines = BufReader::new(follower.stdout.take().unwrap()).lines();
        user.record_for(&["ana"; 40]);
        if round == 1 {
            user.audit("erase --user nobody", 0);
            user.audit("rotate-key", 0);
        }
        // The last round leaves the follower idle, with nothing to write.
        let wanted = if round == 2 { 122 - seen.len() } else { 30 };
        seen.extend(lines.by_ref().take(wanted).map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap()));
        drop(lines);
        assert!(follower.wait().unwrap().success());
    }
    let all = user.audit("export", 0).lines().into_iter().enumerate();
    assert_eq!(seen, Vec::from_iter(all.map(|(index, record)| json!({"index": index, "record": record}))));

    user.audit("prune --before 0s", 0);
    let resumed = user.audit("export --with-index --from 100", 0);
    resumed.complains("dropped records 100 to 121");
    assert!(resumed.lines()[0]["index"] == 121 && resumed.lines()[1]["record"]["type"] == "retention");
}

#[test]
fn upkeep_that_is_killed_at_any_moment_loses_nothing_and_is_finished_by_running_it_again() {
    let user = User::new();
    user.record_for(&["old"; 1500]);
    let prune = format!("prune --before {}", user.now());
    let kept = user.record_for(&["bo"; 1000]);
    user.record_for(&["ana"; 600]);
    user.write("key", &user.audit("key", 0).stdout);
    user.write("earlier", &user.audit("checkpoint", 0).stdout);
    for command in ["rotate-key", "erase --user ana", &prune] {
        for round in 0..12 {
            let mut killed = user.command(&["audit"]).args(command.split(' ')).spawn().unwrap();
            thread::sleep(Duration::from_millis(2 + round * round * 2));
            killed.kill().unwrap();
            killed.wait().unwrap();
            user.audit("verify --key key --checkpoint earlier", 0);
        }
        user.audit(command, 0);
    }
    let verified = user.audit("verify --key key --checkpoint earlier", 0);
    assert!(verified.prints("first 1500. Erasure left only the hash of 600.").stderr.is_empty());
    let records = user.audit("export", 0).lines();
    assert_eq!(records.iter().filter(|record| kept.iter().any(|id| record["id"] == *id)).count(), 1000);
    let rotations = user.audit("key --rotations", 0).stdout.matches("key rotation").count();
    assert_eq!(records.iter().filter(|record| record["type"] == "key_rotation").count(), rotations);
}
