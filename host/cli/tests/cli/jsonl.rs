use std::io::{BufRead, BufReader, Write};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use serde_json::json;

use crate::support::{ATTACK, Run, User};

#[test]
fn decisions_come_in_the_order_of_their_lines() {
    let user = User::new();
    let line =
        |number| json!({"message": format!("Item {number} is for ana@example.com"), "context": {"session_id": "s"}});
    let plain = |number| json!({"message": format!("Item {number} is for ana@example.com")});
    let lines = (0..3000).map(|number| format!("{}\n", if number % 5 == 0 { line(number) } else { plain(number) }));
    user.write("requests.jsonl", &lines.collect::<String>());
    for command in ["scan", "check"] {
        let decisions = user.command(&[command, "--offline", "--jsonl", "requests.jsonl"]).exits(0).lines();
        assert_eq!(decisions.len(), 3000);
        for (number, decision) in decisions.iter().enumerate() {
            assert_eq!(decision["messages"][0]["content"], format!("Item {number} is for [EMAIL_1]"));
        }
    }
    assert_eq!(user.recorded_ids().len(), 3000);
}

#[test]
fn a_bad_line_is_blocked_and_the_rest_go_on() {
    let user = User::new();
    user.write("small.toml", "limits.request_bytes = 100");
    let sized = |bytes: usize| json!({"message": "a".repeat(bytes - 14)}).to_string();
    let mut input =
        format!("\u{feff}{}\r\n\r\n \n{}\n{}\n{{\"message\n", sized(100), sized(101), sized(500_000)).into_bytes();
    input.extend(b"\xff\n{\"message\": \"no line break\"}");
    let output = user.command(&["check", "--offline", "--config", "small.toml", "--jsonl", "-"]).given_exits(input, 0);
    let codes: Vec<_> = output.lines().iter().map(|decision| decision["reason_codes"].clone()).collect();
    let wanted = json!([[], ["input_too_large"], ["input_too_large"], ["invalid_request"], ["invalid_request"], []]);
    assert_eq!(json!(codes), wanted);
    output.complains("line 6 was blocked unread: The request is not valid JSON");
    assert_eq!(output.stderr.lines().count(), 4);
}

#[test]
fn a_file_that_powershell_saved_is_read_like_any_other() {
    let user = User::new();
    let rows = [("Écris à ana@example.com", "pii"), (ATTACK, "attack")];
    let lines = rows.map(|(text, label)| format!("{}\n", json!({"text": text, "label": label}))).concat();
    user.write_as_powershell_does("rows.jsonl", &lines);
    let scanned = user.command(&["scan", "--jsonl", "rows.jsonl"]).exits(0);
    assert_eq!((scanned.field("decision"), &*scanned.stderr), (vec!["modify".into(), "block".into()], ""));
    scanned.prints("Écris à [EMAIL_1]");
    let total = &user.command(&["eval", "--json", "rows.jsonl"]).exits(0).json()["total"];
    assert_eq!([&total["rows"], &total["pii"]["flagged"], &total["attack"]["flagged"]], [2, 1, 1]);
}

#[test]
fn no_input_is_no_error_but_unreadable_input_is() {
    let user = User::new();
    assert_eq!(user.command(&["scan", "--jsonl", "-"]).exits(0).stdout, "");
    user.command(&["scan", "--jsonl", "absent.jsonl"]).exits(2).complains("absent.jsonl");
    user.command(&["scan", "--jsonl", "."]).exits(2).complains("cannot read");
}

#[test]
fn it_works_as_a_co_process_and_ends_quietly_when_its_reader_leaves() {
    let user = User::new();
    let mut child = user.command(&["check", "--offline", "--jsonl", "-"]).spawn().unwrap();
    let (mut requests, decisions) = (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()));
    let (sender, received) = mpsc::channel();
    let reader = thread::spawn(move || decisions.lines().take(3).for_each(|line| sender.send(line.unwrap()).unwrap()));
    for _ in 0..3 {
        requests.write_all(b"{\"message\": \"Hello\"}\n").unwrap();
        assert!(received.recv_timeout(Duration::from_secs(120)).unwrap().contains("\"allow\""));
    }
    reader.join().unwrap();
    while requests.write_all(b"{\"message\": \"Hello\"}\n").is_ok() {}
    let finished = child.wait_with_output().unwrap();
    assert_eq!((finished.status.code(), finished.stderr), (Some(0), Vec::new()));
}
