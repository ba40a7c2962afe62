//! A request, as JSON.

use safety_stack_engine::{Engine, Input, Verdict};
use serde_json::{Value, json};

use crate::fixtures::cases;
use crate::host::{FORBIDDEN, Script, engine, is_forbidden};

thread_local! {
    static ENGINE: Engine = engine("offline = true\n[policy]\nconstitutions = ['agent_tools', 'privacy']");
}

pub fn seeds() -> Vec<Vec<u8>> {
    let texts = cases("text").into_iter().chain([FORBIDDEN.into()]).map(|text| json!({"message": text}));
    cases("request").into_iter().chain(texts).map(|request| request.to_string().into()).collect()
}

pub fn check(input: &[u8]) {
    let decide =
        |request: &[u8]| ENGINE.with(|engine| Script::default().decide(engine, Input::Request(request.into())));
    let decision = decide(input);
    let Ok(request) = serde_json::from_str::<Value>(String::from_utf8_lossy(input).trim_start_matches('\u{feff}'))
    else {
        return assert_eq!(decision.decision, Verdict::Block);
    };
    for finding in decision.findings.iter().filter(|finding| !finding.in_name) {
        let text = request.pointer(&finding.path).unwrap_or_else(|| panic!("{finding:?}")).as_str();
        assert!(text.is_none_or(|text| text.get(finding.start..finding.end).is_some()), "{finding:?}");
    }
    assert_eq!(decision.messages.is_some(), decision.decision == Verdict::Modify);
    if !decision.decision.stops() {
        let passed = decision.messages.as_ref().unwrap_or(&request);
        let admits_a_gap = decision.coverage.notes.iter().any(|note| note.contains("read."));
        assert!(admits_a_gap || !is_forbidden(passed.to_string()), "{passed}");
        // The order of members, spacing and escapes mean nothing.
        assert_eq!(decide(format!("{request:#}").as_bytes()).decision, decision.decision);
    }
}
