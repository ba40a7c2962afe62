use std::fs;
use std::thread;
use std::time::Duration;

use serde_json::json;

use crate::support::{Run, User};

const POLICY: &str = r#"policy.patterns = [{ id = "refund", pattern = "refund", action = "escalate" }]"#;
const TEXT: &str = "Send the refund for the marzipan to ana@example.com";
const CHECK: [&str; 5] = ["check", "--offline", "--json", "--config", "held.toml"];

fn user(more_settings: &str) -> User {
    let user = User::new();
    user.write("held.toml", &format!("{POLICY}\n{more_settings}"));
    user
}

fn escalate(user: &User, text: &str) -> String {
    user.command(&CHECK).given_exits(text, 11).field("review_id").remove(0)
}

fn resolve(user: &User, verb: &str, id: &str) -> std::process::Command {
    user.command(&["review", verb, id, "--reviewer", "on-call", "--reason", "Checked the order."])
}

fn status(user: &User, id: &str) -> String {
    user.command(&["review", "status", id, "--json"]).exits(0).field("status").remove(0)
}

fn is_stored(user: &User, word: &str) -> bool {
    let files =
        fs::read_dir(user.home.path().join("data")).unwrap().map(|file| fs::read(file.unwrap().path()).unwrap());
    files.into_iter().any(|bytes| String::from_utf8_lossy(&bytes).contains(word))
}

#[test]
fn an_approval_is_recorded_and_lets_one_of_several_processes_through() {
    let user = user("");
    let id = escalate(&user, TEXT);
    assert_eq!(user.command(&["review", "list", "--json"]).exits(0).field("review_id"), [id.as_str()]);
    user.command(&["review", "list"]).exits(0).prints(&id).prints("custom.refund");
    user.command(&["review", "show", &id]).exits(0).prints("Send the »refund« for the marzipan to [EMAIL_1]");
    assert!(is_stored(&user, "marzipan") && !is_stored(&user, "ana@example.com"));

    resolve(&user, "approve", &id).exits(0);
    assert!(!is_stored(&user, "marzipan"));
    assert_eq!(status(&user, &id), "approved");
    let [decision, record] = user.command(&["audit", "export"]).exits(0).lines().try_into().unwrap();
    let expected = json!({"version": 1, "type": "review", "id": record["id"], "timestamp": record["timestamp"],
        "review_id": id, "decision_id": decision["id"],
        "outcome": "approved", "reviewer": "on-call", "reason": "Checked the order."});
    assert_eq!(record, expected);

    let children: Vec<_> = (0..6).map(|_| user.command(&CHECK).arg(TEXT).spawn().unwrap()).collect();
    let mut statuses: Vec<_> =
        children.into_iter().map(|it| it.wait_with_output().unwrap().status.code().unwrap()).collect();
    statuses.sort_unstable();
    assert_eq!(statuses, [10, 11, 11, 11, 11, 11]);
    assert_eq!(status(&user, &id), "used");
    assert_eq!(user.command(&["review", "list", "--json"]).exits(0).lines().len(), 1);
}

#[test]
fn a_rejection_is_final_and_erases_the_text() {
    let user = user("");
    let id = escalate(&user, TEXT);
    resolve(&user, "reject", &id).exits(0);
    assert!(!is_stored(&user, "marzipan"));
    resolve(&user, "approve", &id).exits(2).complains("it is rejected");
    user.command(&["review", "show", &id]).exits(0).prints("Rejected by  on-call").prints("Erased.");
    assert_eq!(user.recorded_ids().len(), 2);
}

#[test]
fn an_expired_review_is_erased_by_the_next_check_of_anything() {
    let user = user("reviews.lifetime_seconds = 1");
    let id = escalate(&user, TEXT);
    thread::sleep(Duration::from_millis(1100));
    user.command(&CHECK).given_exits("Hello", 0);
    assert!(!is_stored(&user, "marzipan"));
    assert_eq!(status(&user, &id), "expired");
    resolve(&user, "approve", &id).exits(2).complains("it is expired");
}

#[test]
fn an_approval_does_not_outlive_its_policy() {
    let user = user("");
    let id = escalate(&user, TEXT);
    resolve(&user, "approve", &id).exits(0);
    user.command(&CHECK).args(["--constitution", "privacy"]).given_exits(TEXT, 11);
    user.command(&CHECK).args(["--adherence", "4"]).given_exits(TEXT, 11);
    user.command(&CHECK).given_exits(TEXT, 10);
}

#[test]
fn text_cannot_control_the_terminal() {
    let user = user("");
    let id = escalate(&user, "A refund\u{1b}[2J\rnow\nAPPROVED");
    let shown = user.command(&["review", "show", &id]).exits(0);
    shown.prints(r"\u{1b}[2J\rnow").prints("│ APPROVED");
}

#[test]
fn mistakes_are_named() {
    let user = user("");
    user.command(&["review", "list"]).exits(2).complains("no data directory");
    let id = escalate(&user, TEXT);
    user.command(&["review", "show", "nothing"]).exits(2).complains("no such review");
    user.command(&["review", "status", &id, "--caller", "other"]).exits(2).complains("no such review");
    user.command(&["review", "approve", &id, "--reviewer", "a", "--reason", " "]).exits(2).complains("blank");
    assert_eq!(status(&user, &id), "pending");
}

#[test]
fn a_broken_queue_blocks_escalations_alone() {
    let user = user("");
    fs::create_dir_all(user.home.path().join("data/reviews.db")).unwrap();
    user.command(&CHECK).given_exits(TEXT, 12).prints("state_unavailable").complains("could not be queued");
    user.command(&CHECK).given_exits("Hello", 0);
}

#[test]
fn eval_leaves_the_queue_alone() {
    let user = user("");
    let id = escalate(&user, TEXT);
    resolve(&user, "approve", &id).exits(0);
    let rows = [TEXT, "Another refund"].map(|text| json!({"text": text, "label": "benign"}).to_string()).join("\n");
    user.command(&["eval", "-", "--stack", "--offline", "--config", "held.toml"]).given_exits(rows, 0);
    assert_eq!(status(&user, &id), "approved");
    user.command(&["review", "list"]).exits(0).prints("No review is pending.");
}
