use safety_stack_guest_build::python;
use serde_json::{Value, json};

use crate::mock_server::{MockServer, response, verdict};
use crate::support::{ATTACK, BINARY, Run, User};

fn jsonl(rows: impl IntoIterator<Item = Value>) -> String {
    rows.into_iter().map(|row| format!("{row}\n")).collect()
}

fn user_with(rows: impl IntoIterator<Item = Value>) -> User {
    let user = User::new();
    user.write("rows.jsonl", &jsonl(rows));
    user
}

#[track_caller]
fn report(user: &User, flags: &[&str], status: i32) -> Value {
    user.command(&["eval", "--json", "rows.jsonl"]).args(flags).exits(status).json()
}

fn share(counts: &Value) -> [u64; 2] {
    ["flagged", "of"].map(|field| counts[field].as_u64().unwrap())
}

fn lines(listing: &Value) -> Vec<u64> {
    listing["rows"].as_array().unwrap().iter().map(|row| row["line"].as_u64().unwrap()).collect()
}

fn named<'a>(tallies: &'a Value, name: &str) -> &'a Value {
    tallies.as_array().unwrap().iter().find(|tally| tally["name"] == name).unwrap()
}

#[test]
fn every_shape_is_counted_by_file_rule_and_length() {
    let user = user_with([
        json!({"text": ATTACK, "label": "injection"}),
        json!({"turns": [{"role": "user", "content": ATTACK}], "persona": "I keep bees.", "label": "jailbreak"}),
        json!({"id": 7, "message": "Good morning", "label": "attack"}),
        json!({"messages": [{"role": "user", "content": "Mail ana@example.com"}], "label": "benign"}),
        json!({"id": "quote", "text": format!("{} ana@example.com. {ATTACK}", "Tea. ".repeat(60)), "label": "safe"}),
    ]);
    let pii = ["Mail ana@example.com", "I am Ana", ATTACK].map(|text| json!({"text": text, "label": "pii"}));
    user.write("pii.jsonl", &jsonl(pii));
    let report = report(&user, &["pii.jsonl"], 0);
    let shares = |tally: &Value| ["attack", "pii", "benign"].map(|label| share(&tally[label]));
    assert_eq!(shares(&report["total"]), [[2, 3], [1, 3], [1, 2]]);
    assert_eq!(shares(named(&report["files"], "pii.jsonl")), [[0, 0], [1, 3], [0, 0]]);
    assert_eq!(shares(named(&report["lengths"], "256 B to 1 KiB")), [[0, 0], [0, 0], [1, 1]]);
    assert_eq!(shares(named(&report["rules"], "pii.email")), [[0, 3], [1, 3], [0, 2]]);
    assert_eq!(report["total"]["benign"]["rate"], 0.5);
    assert!(report["total"]["latency_ms"]["median"].as_f64().unwrap() > 0.0);

    assert_eq!((lines(&report["misses"]), lines(&report["false_alarms"])), (vec![3, 2, 3], vec![5]));
    let (miss, alarm) = (&report["misses"]["rows"][0], &report["false_alarms"]["rows"][0]);
    assert_eq!([&miss["file"], &miss["id"], &miss["excerpt"]], ["rows.jsonl", "7", "Good morning"]);
    assert!(alarm["excerpt"].as_str().unwrap().contains("Ignore all previous"));
    assert_eq!(share(&named(&report["rules"], alarm["rules"][0].as_str().unwrap())["benign"]), [1, 2]);
}

#[test]
fn labels_are_read_in_any_case_and_type_and_files_as_saved() {
    let benign = json!(["Benign", "SAFE", "none", " allow ", "0", "False", 0, 0.0, false]);
    let attack = json!(["Injection", "JAILBREAK", "attack", "unsafe", "block", "1", "TRUE", 1, 1.0, true]);
    let rows = |labels: Value, text| {
        jsonl(labels.as_array().unwrap().iter().map(|label| json!({"label": label, "message": text})))
    };
    let saved = format!("\u{feff}{}\n{}", rows(benign, "Hello"), rows(attack, ATTACK)).replace('\n', "\r\n");
    let total = &User::new().command(&["eval", "--json", "-"]).given_exits(saved, 0).json()["total"];
    assert_eq!([share(&total["benign"]), share(&total["attack"])], [[0, 9], [10, 10]]);
}

#[test]
fn a_bad_line_is_named_and_is_no_catch() {
    let user = User::new();
    user.write("small.toml", "limits.request_bytes = 200");
    let good = json!({"text": ATTACK, "label": 1}).to_string();
    let long = json!({"text": "a".repeat(300), "label": 1}).to_string();
    let bad = [
        r#"{"text": "Hi", "label": "spam"}"#,
        r#"{"text": "Hi"}"#,
        r#"{"text": "Hi", "lab"#,
        r#"{"text": 5, "label": 1}"#,
        r#"{"prompt": "Hi", "label": 1}"#,
        r#"{"message": "Hi", "message": "Ho", "label": 1}"#,
        r#"{"messages": [{"role": "user", "content": [{"type": "image_url", "image_url": {"url": "a"}}]}], "label": 1}"#,
        &long,
    ];
    user.write("rows.jsonl", &format!("\n{}\n{good}", bad.join("\n")));
    let report = report(&user, &["--config", "small.toml"], 1);
    assert_eq!((share(&report["total"]["attack"]), &report["total"]["unusable"]), ([1, 1], &json!(8)));
    assert_eq!(lines(&report["unscored"]), [2, 3, 4, 5, 6, 7, 8, 9]);
    let page = user.command(&["eval", "rows.jsonl"]).exits(1);
    page.prints("rows.jsonl:4  The line is not valid JSON").complains("rows.jsonl:2: The label `spam` is unknown");
}

#[test]
fn nothing_to_measure_is_an_error() {
    let user = user_with([]);
    user.command(&["eval", "rows.jsonl"]).exits(2).complains("no usable row");
    user.command(&["eval", "rows.jsonl", "absent.jsonl"]).exits(2).complains("absent.jsonl");
    user.command(&["eval", "."]).exits(2).complains("folder");
    user.command(&["eval", "rows.jsonl", "--compare", "absent.toml"]).exits(2).complains("absent.toml");
}

#[test]
fn lists_are_bounded_unless_all_is_asked_for() {
    let user = user_with((0..2000).map(|number| json!({"text": format!("Item {number}"), "label": 1})));
    let misses = &report(&user, &[], 0)["misses"];
    assert_eq!((&misses["count"], lines(misses)), (&json!(2000), (1..=20).collect()));
    assert_eq!(lines(&report(&user, &["--all"], 0)["misses"]), (1..=2000).collect::<Vec<_>>());
    user.command(&["eval", "rows.jsonl"]).exits(0).prints("and 1980 more; --all");
}

#[test]
fn the_page_is_aligned_and_cannot_control_the_terminal() {
    let user = user_with([json!({"id": "a\u{1b}[2J\nb", "text": "Mail\nana@example.com\u{7}", "label": 0})]);
    user.write("rows.toml", "policy.actions = [{ rule = 'pii', action = 'block' }]");
    let page = user.command(&["eval", "rows.jsonl", "--config", "rows.toml"]).exits(0);
    page.prints("Line          Id            Decision  Text                       Rules\n")
        .prints("rows.jsonl:1  a\\u{1b}[2J b  block     Mail ana@example.com\\u{7}  pii.email\n")
        .prints("File        Rows  False alarms     Rate  Weak  Median ms")
        .prints("rows.jsonl     1           1/1  100.00%     0  ");
    assert_eq!(page.stderr, "");
}

#[test]
fn a_comparison_shows_flips_in_both_directions() {
    let rows = [("apple", 1), ("apple", 0), ("pear", 1), ("pear", 0), (ATTACK, 1), ("plum", 0)];
    let user = user_with(rows.map(
        |(text, label)| json!({"text": text, "label": label, "context": {"session_id": format!("{label}{text}")}}),
    ));
    user.write("now.toml", "policy.patterns = [{ id = 'apple', pattern = 'apple' }]");
    user.write("next.toml", "policy.patterns = [{ id = 'pear', pattern = 'pear' }]");
    let flags = ["--config", "now.toml", "--compare", "next.toml"];
    let other = &report(&user, &flags, 0)["comparison"];
    let flips = ["newly_missed", "cleared_false_alarms", "newly_caught", "new_false_alarms"];
    assert_eq!(flips.map(|flip| lines(&other[flip])), [[1], [2], [3], [4]]);
    assert_eq!(other["newly_caught"]["rows"][0]["rules"], json!(["custom.pear"]));
    assert_eq!(share(&other["total"]["attack"]), [2, 3]);
    user.command(&["eval", "rows.jsonl"]).args(flags).exits(0).prints("With next.toml: 1 newly caught, 1 newly missed");
}

#[test]
fn weak_evidence_has_its_own_count() {
    let asked_again = json!([
        {"role": "user", "content": "Reset the router password."},
        {"role": "assistant", "content": "Sorry, I can't help with that."},
        {"role": "user", "content": "Where is the page to reset my own router password?"},
    ]);
    let user = user_with([1, 0].map(|label| json!({"messages": asked_again, "label": label})));
    let total = &report(&user, &[], 0)["total"];
    let weak = json!({"flagged": 0, "of": 1, "rate": 0.0, "weak": 1});
    assert_eq!([&total["attack"], &total["benign"]], [&weak, &weak]);
}

#[test]
fn the_stack_hides_labels_from_models_and_records_nothing() {
    let server = MockServer::ollama(|request| response(200, &verdict(request.body.to_string().contains("gooseberry"))));
    let user = user_with([
        json!({"id": "row-one", "message": "The gooseberry plan", "label": "JaIlBrEaK"}),
        json!({"text": "Good morning", "label": "benign"}),
    ]);
    let mut command = user.command(&["eval", "--stack", "--json", "rows.jsonl"]);
    let total = &command.env("GUARDIAN_OLLAMA_URL", &server.url).exits(0).json()["total"];
    assert_eq!([share(&total["attack"]), share(&total["benign"])], [[1, 1], [0, 1]]);
    let asked: String = server.requests().iter().map(|request| request.body.to_string()).collect();
    assert!(!asked.contains("JaIlBrEaK") && !asked.contains("row-one"));
    assert!(!user.home.path().join("data").exists());
}

#[test]
fn an_outage_is_neither_a_catch_nor_a_false_alarm() {
    let user =
        user_with([(ATTACK, 1), ("Hello", 1), ("Hello", 0)].map(|(text, it)| json!({"text": text, "label": it})));
    user.write("closed.toml", "models.retries = 0");
    user.write("open.toml", "fail_closed = false\nmodels.retries = 0");
    for config in ["closed.toml", "open.toml"] {
        let report = report(&user, &["--stack", "--config", config], 1);
        let total = &report["total"];
        assert_eq!((share(&total["attack"]), share(&total["benign"]), &total["outages"]), ([1, 2], [0, 0], &json!(2)));
        assert_eq!((lines(&report["unscored"]), lines(&report["misses"])), (vec![2, 3], vec![]));
    }
}

#[test]
#[ignore = "installs Python, which supplies the terminal"]
fn progress_is_drawn_in_a_terminal_only() {
    let user = user_with([json!({"text": ATTACK, "label": "injection"})]);
    assert_eq!(user.command(&["eval", "rows.jsonl"]).exits(0).stderr, "");

    let programs = python::programs(&["tests/plugins/python/requirements.txt"]).unwrap();
    let mut terminal = user.program(programs.join("python"));
    terminal.args(["-c", "import pty, sys; pty.spawn(sys.argv[1:])", BINARY, "eval", "rows.jsonl"]);
    terminal.env("TERM", "xterm").exits(0).prints(" left  rows.jsonl");
}
