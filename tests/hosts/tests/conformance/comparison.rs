//! What it is for two decisions to be alike.

use serde_json::Value;

/// A review's id is that of the decision which opened it.
const OWN_TO_A_RUN: [&str; 4] = ["id", "timestamp", "hash", "review_id"];
const UNREACHABLE: &str = "is unreachable (";

/// With `is_unreachable`, each host may name the network's error in its own words.
pub fn compare(expected: &Value, decision: &Value, is_unreachable: bool) -> Result<(), String> {
    let [expected, decision] = [expected, decision].map(|decision| comparable(decision, is_unreachable));
    if expected == decision { Ok(()) } else { Err(format!("it decides\n{decision}\nand wasmtime\n{expected}")) }
}

fn comparable(decision: &Value, is_unreachable: bool) -> Value {
    let mut decision = decision.clone();
    let review = decision["review_id"].as_str().map(String::from);
    for name in OWN_TO_A_RUN {
        if let Some(value) = decision.get_mut(name).filter(|value| !value.is_null()) {
            *value = name.into();
        }
    }
    let mut text = decision.to_string();
    if let Some(review) = review {
        text = text.replace(&review, "review_id");
    }
    let cause = text.split_once(UNREACHABLE).and_then(|(_, rest)| Some(rest.split_once(").")?.0.to_owned()));
    if let Some(cause) = cause.filter(|_| is_unreachable) {
        text = text.replace(&format!("{UNREACHABLE}{cause}"), UNREACHABLE);
    }
    by_value(serde_json::from_str(&text).unwrap())
}

/// JavaScript has one kind of number, and writes 3.0 as 3.
pub fn by_value(value: Value) -> Value {
    match value {
        Value::Number(number) => number.as_f64().into(),
        Value::Array(items) => items.into_iter().map(by_value).collect(),
        Value::Object(members) => members.into_iter().map(|(name, value)| (name, by_value(value))).collect(),
        other => other,
    }
}

#[test]
fn only_ids_times_and_hashes_may_differ() {
    let one = serde_json::json!({"id": "a", "timestamp": 1, "hash": "b", "rationale": "It is unreachable (x)."});
    let with = |name: &str, value: Value| {
        let mut other = one.clone();
        other[name] = value;
        compare(&one, &other, false).is_ok()
    };
    assert!(with("id", "c".into()) && with("timestamp", 2.into()) && with("hash", "d".into()));
    assert!(!with("hash", Value::Null) && !with("review_id", "e".into()) && !with("guidance", "Stop.".into()));
    assert!(!with("rationale", "It is unreachable (y).".into()));
}
