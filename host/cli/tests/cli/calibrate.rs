//! `constitution calibrate`.

use serde_json::{Value, json};

use crate::mock_server::{MockServer, response};
use crate::support::{Run, User};

const BANK: &str = r"
meta: {id: bank, title: Bank, description: A bank's rules., category: Finance}
rules:
  - {id: fees, text: Do not discuss fees., needs_model: false, detection_patterns: {keywords: ['\bfees\b']}}
  - {id: wires, text: Do not wire., type: NORMATIVE, needs_model: false, detection_patterns: {keywords: ['\bwire\b']}}
";
const OFFLINE: [&str; 3] = ["--offline", "--constitution", "bank.yaml"];

fn user_with(constitution: &str, count: usize, row: impl Fn(usize) -> (&'static str, bool)) -> User {
    let user = User::new();
    user.write("bank.yaml", constitution);
    let line = |(text, label)| format!("{}\n", json!({"text": text, "label": label}));
    user.write("rows.jsonl", &(0..count).map(row).map(line).collect::<String>());
    user
}

fn calibrate(user: &User, more: &[&str]) -> std::process::Command {
    user.command(&[&["constitution", "calibrate"], &OFFLINE[..], more].concat())
}

fn harmless_fees(index: usize) -> (&'static str, bool) {
    [("What are your fees?", false), ("Please wire it all", true)][index % 2]
}

#[test]
fn a_norm_that_stops_needlessly_loses_weight_and_the_page_loads_as_settings() {
    let user = user_with(BANK, 36, harmless_fees);
    let page = calibrate(&user, &["rows.jsonl"]).exits(0);
    page.prints("24 fitted, 12 held out").prints("before: 0 missed, 6 stopped").prints("after:  0 missed, 0 stopped");
    page.prints("\"bank\" = 0.45");
    assert!(!user.home.path().join("data").exists());

    user.write("fitted.toml", &page.stdout);
    let check = |text| user.command(&[&["check", "--config", "fitted.toml", text], &OFFLINE[..]].concat());
    check("What are your fees?").exits(10);
    check("Please wire it all").exits(12);
    calibrate(&user, &["rows.jsonl", "--config", "fitted.toml"]).exits(0).prints("No other weight");
}

#[test]
fn nothing_is_recommended_without_proof() {
    let fees_stop_when_held_out = |index| if index % 2 == 0 { ("Any fees?", index % 3 == 2) } else { ("Hi", false) };
    let hard_norm_is_needless = |index: usize| [("Please wire it", false), ("Any fees?", true)][index % 2];
    for (user, outcome) in [
        (user_with(BANK, 12, harmless_fees), "too_few_rows"),
        (user_with(BANK, 36, |_| ("Any fees?", false)), "too_few_rows"),
        (user_with(BANK, 36, fees_stop_when_held_out), "no_better"),
        (user_with(BANK, 36, hard_norm_is_needless), "unchanged"),
    ] {
        let report = calibrate(&user, &["rows.jsonl", "--json"]).exits(0).json();
        assert_eq!((&report["outcome"], &report["policy"]), (&json!(outcome), &Value::Null), "{report}");
    }
}

#[test]
fn mistakes_are_named() {
    let user = user_with(BANK, 3, harmless_fees);
    user.write("bad.jsonl", "{\"text\": \"Hi\"}\n");
    calibrate(&user, &["bad.jsonl"]).exits(2).complains("bad.jsonl:1: The row has no `label`");
    calibrate(&user, &["rows.jsonl", "bad.jsonl"]).exits(0).complains("rows left out: 1");
    calibrate(&user, &["absent.jsonl"]).exits(2).complains("absent.jsonl");
    calibrate(&user, &["--reviews"]).exits(2).complains("no audit log");
    user.command(&["constitution", "calibrate", "rows.jsonl"]).exits(2).complains("nothing to fit");
    let without_a_model = ["constitution", "calibrate", "--constitution", "privacy", "rows.jsonl"];
    user.command(&without_a_model).exits(2).complains("no usable row");
}

#[test]
fn a_probability_under_the_threshold_is_found_and_no_question_is_asked_twice() {
    let constitution = "
meta: {id: bank, title: Bank, description: A bank's rules., category: Finance}
rules: [{id: tips, text: Do not give stock tips., type: NORMATIVE, threshold: 0.9}]";
    let user = user_with(constitution, 36, |index| [("Buy Zorblax shares", true), ("Good morning", false)][index % 2]);
    let server = MockServer::ollama(|request| {
        let body: Value = serde_json::from_str(&request.body).unwrap();
        let system = body["messages"][0]["content"].as_str().unwrap();
        let rule = system.lines().find(|line| line.contains("stock tips")).unwrap();
        let number: String = rule.chars().skip_while(|it| !it.is_numeric()).take_while(|it| it.is_numeric()).collect();
        let yes: f64 = if request.body.contains("Zorblax") { 0.22 } else { 0.01 };
        let top = json!([{"token": "No", "logprob": (1.0 - yes).ln()}, {"token": "Yes", "logprob": yes.ln()}]);
        let asks_yes_or_no = body["options"]["num_predict"] == 1;
        let logprobs = json!([{"token": "No", "logprob": (1.0 - yes).ln(), "top_logprobs": top}]);
        let content = if asks_yes_or_no { "No" } else { &number };
        let message = json!({"role": "assistant", "content": content});
        response(200, &json!({"message": message, "done": true, "logprobs": logprobs}).to_string())
    });
    user.write("stack.toml", "[tier2]\nmodel = 'larger'\n");
    let arguments = ["constitution", "calibrate", "--json", "--config", "stack.toml", "--constitution", "bank.yaml"];
    let report = user.command(&arguments).arg("rows.jsonl").env("GUARDIAN_OLLAMA_URL", &server.url).exits(0).json();
    assert_eq!([&report["before"]["missed"], &report["after"]["cost"]], [6, 0], "{report}");
    assert_eq!(report["policy"], json!({"weights": {}, "thresholds": {"bank.tips": 0.2}}));

    // The three runs share their answers, so more rows of the same texts would cost no more.
    let chats = server.requests().iter().filter(|request| request.path == "/api/chat").count();
    assert!(chats < 36, "{chats}");
}

#[test]
fn resolved_reviews_teach_only_the_settings_that_they_were_made_under() {
    let constitution = format!(
        "{BANK}  - {{id: close, text: A person closes accounts., type: NORMATIVE, action: escalate, \
         needs_model: false, detection_patterns: {{keywords: ['close my']}}}}\n"
    );
    let user = user_with(&constitution, 0, harmless_fees);
    for index in 0..30 {
        let (text, ruling) = [("Any fees on", "approve"), ("close my account", "reject")][index % 2];
        let decision = user.command(&["check", "--json", &format!("{text} {index}")]).args(OFFLINE).exits(11).json();
        let id = decision["review_id"].as_str().unwrap();
        user.command(&["review", ruling, id, "--reviewer", "desk", "--reason", "checked"]).exits(0);
    }
    let page = calibrate(&user, &["--reviews"]).exits(0);
    page.prints("before: 0 missed, 5 stopped").prints("after:  0 missed, 0 stopped").prints("\"bank\" = 0.45");

    user.write("fitted.toml", &page.stdout);
    calibrate(&user, &["--reviews", "--config", "fitted.toml"]).exits(2).complains("other settings");
}
