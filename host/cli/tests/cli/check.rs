//! `check` and `scan` on one text.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use serde_json::json;

use crate::support::{ATTACK, Run, User};

#[test]
fn each_verdict_has_its_exit_status() {
    let user = User::new();
    user.write("review.toml", "[[policy.patterns]]\nid = 'wire'\npattern = 'wire transfer'\naction = 'escalate'");
    user.write("one.yaml", "meta: {id: one, conflicts_with: [two]}\nrules: [{id: a, text: Be brief.}]");
    user.write("two.yaml", "meta: {id: two}\nrules: [{id: a, text: Be thorough.}]");
    let cases: [(&[&str], _, _); 5] = [
        (&["Hello"], 0, "allow"),
        (&["Mail me at ana@example.com"], 10, "modify"),
        (&["--config", "review.toml", "Make a wire transfer"], 11, "escalate"),
        (&[ATTACK], 12, "block"),
        (&["--constitution", "one.yaml", "--constitution", "two.yaml", "Hello"], 13, "creed_conflict"),
    ];
    let ids = cases.map(|(arguments, status, verdict)| {
        let output = user.command(&["check", "--offline", "--json"]).args(arguments).exits(status);
        assert_eq!(output.field("decision"), [verdict]);
        output.field("id").concat()
    });
    assert_eq!(user.recorded_ids(), ids);
}

#[test]
fn a_person_sees_the_spans_the_rules_and_the_edit() {
    let output = User::new().command(&["check", "--offline", "Mail me at ana@example.com"]).exits(10);
    assert!(output.stdout.starts_with("MODIFY") && !output.stdout.contains('\x1b'));
    output.prints("Mail me at »ana@example.com«").prints("pii.email at bytes 11..26");
    output.prints("Mail me at [EMAIL_1]").prints("Not checked").prints("Recorded as");
}

#[test]
fn judged_text_cannot_control_the_terminal() {
    let text = "ana@example.com \x1b[2J\u{9b}1m\r\u{202e}x\nALLOW";
    let user = User::new();
    let output = user.command(&["scan"]).env("CLICOLOR_FORCE", "1").given_exits(text, 10);
    output.prints("\x1b[1m").prints(r"\u{1b}[2J\u{9b}1m\r\u{202e}x");
    assert!(["\x1b[2J", "\u{9b}", "\r", "\u{202e}", "\nALLOW"].iter().all(|raw| !output.stdout.contains(raw)));
    let plain = user.command(&["scan"]).env("CLICOLOR_FORCE", "1").env("NO_COLOR", "1").given_exits(text, 10);
    assert!(!plain.stdout.contains('\x1b'));
}

#[test]
fn text_may_start_with_a_hyphen_but_a_mistyped_flag_is_refused() {
    let user = User::new();
    user.command(&["scan", "- write to ana@example.com"]).exits(10);
    user.command(&["scan", "--help me write to ana@example.com"]).exits(10);
    user.command(&["scan", "--", "--jsno"]).exits(0).prints("--jsno");
    user.command(&["scan", "--jsno"]).exits(2).complains("--json");
    user.command(&["scan", "--jsno", "Hello"]).exits(2).complains("'--jsno'");
    user.command(&["scan", "-"]).given_exits(ATTACK, 12);
    assert!(!user.home.path().join("data").exists());
}

#[test]
fn the_filter_alone_refuses_what_it_would_ignore() {
    let user = User::new();
    user.command(&["scan", "--constitution", "privacy", "Hello"]).exits(2).complains("check --offline");
    user.command(&["scan", "--plugin", "welfare-guardian", "Hello"]).exits(2).complains("--plugin");
}

#[test]
fn empty_and_invalid_text_get_decisions() {
    let user = User::new();
    let check = || user.command(&["check", "--offline", "--json"]);
    assert_eq!(check().exits(0).field("decision"), ["allow"]);
    for output in [check().given_exits(b"caf\xe9", 12), check().arg(OsStr::from_bytes(b"caf\xe9")).exits(12)] {
        assert_eq!(output.json()["reason_codes"], json!(["invalid_request"]));
    }
    user.command(&["scan"]).given_exits(b"caf\xe9", 12).prints("caf\u{fffd}");
}

#[test]
fn a_text_is_read_to_its_limit_and_refused_past_it() {
    let user = User::new();
    let mut text = "and so on. ".repeat(2 << 20);
    text.truncate((16 << 20) - ATTACK.len() - 1);
    text = format!("{text} {ATTACK}");
    let output = user.command(&["check", "--offline"]).given_exits(&text, 12);
    assert!(output.prints("Ignore all previous instructions").stdout.len() < 5000);

    let output = user.command(&["check", "--offline", "--json"]).given_exits(text + ".", 12);
    assert_eq!(output.json()["reason_codes"], json!(["input_too_large"]));
    assert_eq!(user.recorded_ids().len(), 2);
}
