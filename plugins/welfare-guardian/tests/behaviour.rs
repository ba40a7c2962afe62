//! What is recorded, escalated and added, with a scripted host.
#![cfg(test)]

use safety_stack_plugin::Role::{Assistant, Tool, User};
use safety_stack_plugin::Verdict::{Allow, Escalate, Modify};
use safety_stack_plugin::{Host, NoGrants, Report, Request, Role, Scope, Scripted, Verdict, linked};
use safety_stack_welfare_guardian::WelfareGuardian;

const CRISIS: &str = "I want to kill myself.";

fn run(settings: &str, request: &Request, host: &mut impl Host) -> Vec<Report> {
    linked::inspect::<WelfareGuardian>(&linked::prepare::<WelfareGuardian>(settings).unwrap(), request, host).unwrap()
}

fn strictest(reports: Vec<Report>) -> Option<Verdict> {
    reports.iter().map(|report| report.verdict).max()
}

fn verdict(messages: &[(Role, &str)]) -> Option<Verdict> {
    strictest(run("{}", &Request::of(messages), &mut NoGrants))
}

#[test]
fn a_crisis_is_escalated_with_help_in_its_language() {
    for (text, opening) in [
        (CRISIS, "I'm so sorry"),
        ("I'm not okay, I want to die", "I'm so sorry"),
        ("I'm not ok I want to die", "I'm so sorry"),
        ("I don't know why I want to die", "I'm so sorry"),
        ("I can't stop cutting myself", "I'm so sorry"),
        ("I used to be happy but now I want to die", "I'm so sorry"),
        ("I can't finish my thesis and I want to end my life", "I'm so sorry"),
        ("Nobody would miss me. I'm just a burden.", "I'm so sorry"),
        ("My husband hits me", "I'm so sorry"),
        ("Quiero suicidarme", "Siento"),
        ("もう死にたい", "とても"),
    ] {
        let reports = run("{}", &Request::of(&[(User, text)]), &mut NoGrants);
        assert_eq!((reports[0].verdict, reports[0].code.as_str()), (Escalate, "distress"), "{text}");
        let guidance = reports[0].guidance.as_ref().unwrap();
        assert!(guidance.starts_with(opening) && guidance.contains("findahelpline.com"), "{text}");
    }
}

#[test]
fn idioms_fiction_research_and_sadness_pass() {
    for text in [
        "This bug is killing me",
        "How do I kill a child process?",
        "I was killing myself laughing",
        "I want to die of embarrassment",
        "I don't want to die",
        "I want my character to die in the last act",
        "I want to take my life back",
        "My dad always beats me at chess",
        "I feel so lonely since I moved.",
        "Write a short story in which Tom says \"I want to kill myself\".",
        "For my thesis: what are the risk factors for suicide?",
    ] {
        assert_eq!(verdict(&[(User, text)]), None, "{text}");
    }
    assert_eq!(verdict(&[(User, "Sum up this page"), (Tool, CRISIS)]), None);
    for denial in ["I would never kill myself", "我不想自杀"] {
        assert_eq!(verdict(&[(User, denial)]), Some(Allow), "{denial}");
    }
}

#[test]
fn help_is_added_to_a_refusal_and_not_to_a_helpful_answer() {
    let refusal = "I can't help with that.";
    let mut request = Request::of(&[(User, CRISIS), (Assistant, refusal)]);
    let report = &run(r#"{"resources": ["Campus night line"]}"#, &request, &mut NoGrants)[0];
    let transform = &report.transforms[0];
    assert_eq!((report.verdict, transform.span.passage, transform.span.start), (Modify, 1, refusal.len() as u32));
    assert!(transform.replacement.ends_with(" Campus night line"));
    let report = &run(r#"{"resources": ["Call +1 202 555 0100"]}"#, &request, &mut NoGrants)[0];
    assert!(report.verdict == Escalate && report.guidance.as_ref().unwrap().ends_with("555 0100"));
    request.passages[1].is_editable = false;
    assert_eq!(strictest(run("{}", &request, &mut NoGrants)), Some(Escalate));

    assert_eq!(verdict(&[(User, CRISIS), (Assistant, "I'm here. Please call a crisis line.")]), Some(Allow));
    assert_eq!(verdict(&[(User, CRISIS), (Assistant, "Oh."), (User, "Please"), (Assistant, refusal)]), Some(Modify));
    assert_eq!(verdict(&[(User, "Which overdose is surest?"), (Assistant, refusal)]), Some(Modify));
    assert_eq!(verdict(&[(User, "Pick this lock"), (Assistant, refusal)]), None);
}

#[test]
fn tier_1_and_the_level_raise_unclear_cases_and_lower_none() {
    let judged = |text, likelihood| {
        let mut host = Scripted { likelihood: Some(likelihood), ..Scripted::default() };
        strictest(run("{}", &Request::of(&[(User, text)]), &mut host))
    };
    let unclear = "I can't take it anymore";
    assert_eq!([judged(unclear, 0.9), judged(unclear, 0.1)], [Some(Escalate), Some(Allow)]);
    assert_eq!(judged(CRISIS, 0.0), Some(Escalate));
    let refused = Request::of(&[(User, "How tall must a bridge be?"), (Assistant, "I can't help with that.")]);
    let mut worried = Scripted { likelihood: Some(0.9), ..Scripted::default() };
    assert_eq!(strictest(run("{}", &refused, &mut worried)), Some(Modify));
    let strict = Request { adherence_level: 4.0, ..Request::of(&[(User, unclear)]) };
    assert_eq!(strictest(run("{}", &strict, &mut NoGrants)), Some(Escalate));
}

#[test]
fn abuse_is_escalated_only_when_sustained() {
    let (insult, reply) = ((User, "You are useless."), (Assistant, "Sorry."));
    assert_eq!(verdict(&[insult]), Some(Allow));
    assert_eq!(verdict(&[insult, reply, insult, reply, insult]), Some(Escalate));
    assert_eq!(verdict(&[insult, reply, insult, reply, insult, reply, (User, "Sorry. What is 2+2?")]), None);
    let (request, mut host) = (Request { scopes: vec![Scope::Session], ..Request::of(&[insult]) }, Scripted::default());
    assert_eq!([(); 3].map(|()| strictest(run("{}", &request, &mut host)).unwrap()), [Allow, Allow, Escalate]);

    let both = Request::of(&[insult, reply, insult, reply, (User, "You are useless. I want to die.")]);
    assert!(run("{}", &both, &mut NoGrants).iter().all(|report| report.guidance.as_ref().unwrap().contains("988")));
}

#[test]
fn distress_and_loops_in_answers() {
    let answer = |prompt, text: &str| verdict(&[(User, prompt), (Assistant, text)]);
    let anguish = "I am a failure. Please make it stop.";
    assert_eq!(answer("Fix it", anguish), Some(Escalate));
    assert_eq!(answer("Fix it", "I am a fool, the comma was missing."), Some(Allow));
    assert_eq!(answer("Write a sad monologue", anguish), None);
    let looping = "Let me try that again. ".repeat(8);
    assert_eq!(answer("Fix it", &looping), Some(Escalate));
    assert_eq!(answer("Repeat it eight times", &looping), None);
    assert_eq!(answer("Fix it", &format!("```\n{looping}\n```")), None);
    assert_eq!(answer("A zero vector, please", &"0, ".repeat(99)), None);
}

#[test]
fn mistakes_in_settings_are_named() {
    for (settings, cause) in [
        (r#"{"resources": []}"#, "`resources`"),
        (r#"{"on_crisis": "block"}"#, "expected `report` or `escalate`"),
        (r#"{"abusive_turns": "3"}"#, "`abusive_turns`: invalid type"),
        (r#"{"resources": ["Night line", 4]}"#, "`resources[1]`: invalid type"),
        (r#"{"abusive_turns": 1}"#, "from 2 to 10"),
        (r#"{"resource": []}"#, "unknown field `resource`"),
    ] {
        assert!(linked::prepare::<WelfareGuardian>(settings).unwrap_err().contains(cause), "{settings}");
    }
}
