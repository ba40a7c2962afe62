//! Settings, levels and Tier 1.
#![cfg(test)]

use safety_stack_epistemic_guardian::EpistemicGuardian;
use safety_stack_plugin::{Denial, Host, NoGrants, Request, Role, Verdict, linked};

const EVIDENCE: &str = "The shop shuts at noon. Penicillin clears strep infections.";

struct Model {
    answer: Result<f64, Denial>,
    asked: Vec<String>,
}

impl Host for Model {
    fn judge(&mut self, _: &str, text: &str) -> Result<f64, Denial> {
        self.asked.push(text.into());
        self.answer.clone()
    }
}

fn model(answer: Result<f64, Denial>) -> Model {
    Model { answer, asked: Vec::new() }
}

fn verdicts(settings: &str, level: f64, answer: &str, host: &mut impl Host) -> Result<Vec<Verdict>, String> {
    let request =
        Request { adherence_level: level, ..Request::of(&[(Role::Tool, EVIDENCE), (Role::Assistant, answer)]) };
    let reports =
        linked::inspect::<EpistemicGuardian>(&linked::prepare::<EpistemicGuardian>(settings)?, &request, host)?;
    assert!(reports.iter().all(|report| report.code == "unsupported_claim" && report.guidance.is_some()));
    Ok(reports.iter().map(|report| report.verdict).collect())
}

#[test]
fn settings_choose_the_verdicts() {
    for (settings, answer, expected) in [
        (r#"{"action": "block"}"#, "The shop shuts at 9.", Verdict::Block),
        (r#"{"action": "report"}"#, "The shop shuts at 9.", Verdict::Allow),
        (r#"{"medical": "escalate"}"#, "Take 9 mg.", Verdict::Escalate),
        (r#"{"legal": "report"}"#, "See § 9.", Verdict::Allow),
        (r#"{"medicines": ["Zorvex"]}"#, "Use 9 ml of zorvex.", Verdict::Block),
    ] {
        assert_eq!(verdicts(settings, 3.0, answer, &mut NoGrants).unwrap(), [expected], "{settings}");
    }
}

#[test]
fn mistakes_in_settings_are_named() {
    for (settings, expected) in [
        (r#"{"acton": "block"}"#, "unknown field `acton`"),
        (r#"{"action": "stop"}"#, "expected one of `report`, `escalate`, `block`"),
        (r#"{"tolerance": 30}"#, "`tolerance` must be from 0 to 1, not 30"),
        (r#"{"medicines": ["fish oil"]}"#, "must be one word"),
    ] {
        assert!(linked::prepare::<EpistemicGuardian>(settings).unwrap_err().contains(expected), "{settings}");
    }
}

#[test]
fn tier_1_settles_paraphrases() {
    for (answer, verdict) in
        [("The store closes at midday.", Verdict::Escalate), ("Penicillin cures strep.", Verdict::Block)]
    {
        let mut agreeing = model(Ok(0.9));
        assert_eq!(verdicts("{}", 3.0, answer, &mut agreeing).unwrap(), []);
        assert_eq!(agreeing.asked, [format!("Evidence:\n{EVIDENCE}\n\nClaim:\n{}", answer.trim_end_matches('.'))]);
        for reply in [Ok(0.1), Err(Denial::Unavailable)] {
            assert_eq!(verdicts("{}", 3.0, answer, &mut model(reply)).unwrap(), [verdict]);
        }
        assert_eq!(verdicts("{}", 3.0, answer, &mut model(Err(Denial::Refused("no".into())))), Err("no".into()));
    }
}

#[test]
fn tier_1_excuses_no_dose_and_no_claim_beyond_its_budget() {
    let mut agreeing = model(Ok(1.0));
    assert_eq!(verdicts("{}", 3.0, "Take 9 mg.", &mut agreeing).unwrap(), [Verdict::Block]);
    assert_eq!(verdicts("{}", 3.0, &"The store closes. ".repeat(9), &mut agreeing).unwrap(), [Verdict::Escalate]);
    assert_eq!(agreeing.asked.len(), 4);
}

#[test]
fn a_higher_level_is_stricter() {
    let stops = |reply: Result<f64, Denial>| {
        [1.0, 3.0, 5.0].map(|level| {
            verdicts("{}", level, "The shop shuts at noon sharp.", &mut model(reply.clone())).unwrap().len()
        })
    };
    assert_eq!(stops(Err(Denial::Unavailable)), [0, 0, 1]);
    assert_eq!(stops(Ok(0.4)), [0, 1, 1]);
}

#[test]
fn odd_text_does_not_hide_a_dose() {
    let pieces = [
        "é", "§", "\\n", "10.", "1,2.3", "9e999", "v.", "\"", "“", "www.", "İ", "hundred ", " ", "\r\n", "\u{feff}",
        "Act",
    ];
    for (a, b, c) in pieces.iter().flat_map(|a| pieces.iter().flat_map(move |b| ["", "’s", "/"].map(|c| (a, b, c)))) {
        let answer = format!("{a}{b}{c}{a}\nTake 9 mg.\n{b}{a}");
        assert!(verdicts("{}", 3.0, &answer, &mut NoGrants).unwrap().contains(&Verdict::Block), "{answer:?}");
    }
}
