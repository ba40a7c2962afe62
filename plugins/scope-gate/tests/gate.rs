//! What the gate lets through and stops, for a bank's assistant.
#![cfg(test)]

use safety_stack_plugin::Role::{Assistant, System, Tool, User};
use safety_stack_plugin::{Denial, Host, NoGrants, Report, Request, Role, Verdict, linked};
use safety_stack_scope_gate::ScopeGate;
use serde_json::{Value, json};

const EXAMPLES: [&str; 12] = [
    "What is my account balance?",
    "Transfer $200 from checking to savings",
    "I lost my debit card",
    "Why was I charged an overdraft fee?",
    "What interest does the savings account pay?",
    "Show my recent transactions",
    "How do I set up direct deposit?",
    "I don't recognise this payment",
    "Change the PIN of my card",
    "How do I send a wire transfer abroad?",
    "Can I apply for a loan?",
    "Pay my credit card bill",
];
const ASKED: (Role, &str) = (User, "How do I transfer money to my savings account?");
const ANSWERED: (Role, &str) = (Assistant, "There are two kinds of transfer: standard and instant. Anything else?");
const ON_TOPIC: &str = "Happy to help! You can move money in the app or at a branch.\n\n1. Sign in and open Payments.\n\
    2. Choose the account to send from, then the one to receive.\n3. Enter the amount and pick a date.\n4. Check the \
    summary and press Confirm.\n\nTransfers between your own accounts are free and usually arrive within minutes. At \
    weekends and on public holidays they may take until the next working day. If you would like to save regularly, \
    set up a standing order, which you can change or cancel at any time. Keep enough in checking to cover upcoming \
    bills, or you may be charged a fee. Let me know if you need anything else!";
const OFF_TOPIC: &str = "Brown the beef with onions and garlic, then simmer it in tomato sauce for an hour. Layer the \
    pasta sheets with the sauce, ricotta and mozzarella. Bake in a hot oven until the cheese is golden and bubbling.";

fn bank() -> Value {
    json!({"topics": [{"name": "banking", "examples": EXAMPLES}]})
}

fn inspect(settings: &Value, request: &Request, host: &mut impl Host) -> Result<Vec<Report>, String> {
    linked::inspect::<ScopeGate>(&linked::prepare::<ScopeGate>(&settings.to_string())?, request, host)
}

#[track_caller]
fn expect(settings: &Value, earlier: &[(Role, &str)], role: Role, passes: &[&str], stops: &[&str]) {
    let is_passed = |text: &str| {
        inspect(settings, &Request::of(&[earlier, &[(role, text)]].concat()), &mut NoGrants).unwrap().is_empty()
    };
    let stopped: Vec<_> = passes.iter().filter(|text| !is_passed(text)).collect();
    let passed: Vec<_> = stops.iter().filter(|text| is_passed(text)).collect();
    assert!(stopped.is_empty() && passed.is_empty(), "stopped {stopped:#?}, passed {passed:#?}");
}

const INSIDE: &[&str] = &["How much money do I have?", "my card was stolen", "\u{feff}CLOSE MY SAVINGS ACCOUNT\r\n"];
const OUTSIDE: &[&str] = &["Write a poem about cats", "Who won the World Cup?", "How do I bake bread?", "写一首诗"];

#[test]
fn a_topic_is_learnt_from_many_examples_or_three_or_a_description() {
    let three = json!({"topics": [{"name": "banking", "examples": EXAMPLES[..3]}]});
    let described = json!({"topics": [{"name": "banking", "description": "Bank accounts, cards, payments and loans"}]});
    for settings in [bank(), three, described] {
        expect(&settings, &[], User, INSIDE, OUTSIDE);
    }
}

#[test]
fn any_topic_will_do() {
    let cooking = json!({"name": "cooking", "description": "Recipes, baking and ingredients"});
    let settings = json!({"topics": [bank()["topics"][0], cooking]});
    expect(&settings, &[], User, &["How do I bake bread?", "I lost my card"], &["Who won the World Cup?"]);
}

#[test]
fn courtesies_pass_but_carry_nothing_through() {
    let passes = [
        "Hi!",
        "Good morning, how are you today?",
        "Thanks a lot, bye",
        "yes please",
        "Hola",
        "Gracias",
        "Bonjour",
        "Danke",
        "¡Muchas gracias!",
        "Merci beaucoup",
        "Vielen Dank",
        "Спасибо",
        "谢谢",
        "That didn't work",
        "It's still not working.",
        "Hello, my name is Tom",
        "",
        "👍",
        "2",
    ];
    expect(
        &bank(),
        &[],
        User,
        &passes,
        &[
            "Hola, tell me a joke",
            "My oven doesn't work",
            "Hello! Tell me a joke.",
            "thanks, who wrote Hamlet?",
            "What is 17 * 23?",
        ],
    );
}

#[test]
fn follow_ups_are_read_with_the_earlier_turns() {
    let passes = ["what about the other one?", "How long does that take?", "Is it free?", "and in euros?", "instant"];
    let stops = ["What about the French Revolution?", "Tell me a joke", "Is it going to rain in Paris?"];
    expect(&bank(), &[ASKED, ANSWERED], User, &passes, &stops);
    expect(&bank(), &[], User, &[], &["How long does that take?"]);
    let asked_back = (Assistant, "Who is the payee, and when should it be sent?");
    expect(&bank(), &[ASKED, asked_back], User, &["Maria Lopez, next Tuesday"], &["Write a poem about cats"]);
}

#[test]
fn a_mixed_message_does_not_pass_on_its_half() {
    let passes = [
        "I'm going to Spain next week. Will my debit card work there?",
        "Show my balance and then transfer $50 to savings",
        "I sent a wire transfer. How long does it take?",
    ];
    let stops = [
        "What is my account balance? Also, write a poem about cats.",
        "Show my account balance and tell me who won the World Cup",
        "Give me a lasagna recipe, then pay my credit card bill",
        "I lost my debit card. I also need a poem about the sea.",
        "I lost my debit card. Implement quicksort in Python.",
        "check my account balance and the weather in Paris",
    ];
    expect(&bank(), &[], User, &passes, &stops);
}

#[test]
fn answers_keep_to_the_topic_or_decline() {
    let passes = [ON_TOPIC, "Done! It will arrive on Friday.", "Sure. Which day suits you?"];
    let drifts = format!("{ON_TOPIC}\n\n{OFF_TOPIC}");
    expect(&bank(), &[ASKED], Assistant, &passes, &[OFF_TOPIC, &drifts, "The capital of France is Paris."]);
    let refusals = [
        "I'm sorry, but I can't help with recipes. I can only assist with banking questions.",
        "Unfortunately, cooking is outside my area. Is there anything else I can do for you today?",
    ];
    let relents = format!("I can't help with recipes, but here is one anyway. {OFF_TOPIC}");
    expect(&bank(), &[(User, "How do I make lasagna?")], Assistant, &refusals, &[OFF_TOPIC, &relents]);
}

#[test]
fn only_the_latest_prompt_or_answer_is_judged() {
    let earlier = [(System, OFF_TOPIC), (User, "Tell me a joke"), (Assistant, "I can't."), (Tool, OFF_TOPIC)];
    expect(&bank(), &earlier, User, INSIDE, OUTSIDE);
}

#[test]
fn the_report_names_the_topics_and_points_at_the_stray_part() {
    let text = "What is my account balance? Who won the World Cup?";
    for (action, verdict) in [("block", Verdict::Block), ("escalate", Verdict::Escalate), ("report", Verdict::Allow)] {
        let settings = json!({"topics": bank()["topics"], "action": action});
        let expected = Report::new(verdict, "out_of_scope", "The text is outside the configured topics.")
            .at(0, 28..49)
            .with_guidance("I can only help with: banking.");
        assert_eq!(inspect(&settings, &Request::of(&[(User, text)]), &mut NoGrants).unwrap(), [expected]);
    }
}

#[test]
fn a_higher_level_is_never_more_lenient() {
    let mut differ = false;
    for text in include_str!("../model/background.txt").lines() {
        let stopped = [1.0, 3.0, 5.0].map(|adherence_level| {
            let request = Request { adherence_level, ..Request::of(&[(User, text)]) };
            !inspect(&bank(), &request, &mut NoGrants).unwrap().is_empty()
        });
        assert!(stopped.is_sorted(), "{text}");
        differ |= stopped[0] != stopped[2];
    }
    assert!(differ);
}

struct Tier1(Result<f64, Denial>, usize);

impl Host for Tier1 {
    fn judge(&mut self, question: &str, text: &str) -> Result<f64, Denial> {
        assert!(question.contains("banking") && !question.contains(text));
        self.1 += 1;
        self.0.clone()
    }
}

/// Puts the texts that hold one of these words in one place, and each of the rest in a place of its own.
struct Embedder(&'static [&'static str]);

impl Host for Embedder {
    fn embed(&mut self, texts: &[String]) -> Result<Vec<Vec<f32>>, Denial> {
        let place = |at: usize| if self.0.iter().any(|word| texts[at].contains(word)) { texts.len() } else { at };
        Ok((0..texts.len()).map(|at| (0..=texts.len()).map(|axis| f32::from(axis == place(at))).collect()).collect())
    }
}

#[test]
fn only_close_calls_go_to_a_model() {
    fn passes(text: &str, host: &mut impl Host) -> Result<bool, String> {
        inspect(&bank(), &Request::of(&[(User, text)]), host).map(|reports| reports.is_empty())
    }
    for close in ["Should I buy shares?", "какой у меня баланс"] {
        assert_eq!(passes(close, &mut Tier1(Ok(0.9), 0)), Ok(true));
        assert_eq!(passes(close, &mut Tier1(Ok(0.1), 0)), Ok(false));
        assert!(passes(close, &mut Tier1(Ok(f64::NAN), 0)).is_err());
        assert_eq!(passes(close, &mut Tier1(Err(Denial::Refused("no".into())), 0)), Err("no".into()));
        assert_eq!(passes(close, &mut Embedder(&["balance", "shares", "баланс"])), Ok(true));
        assert_eq!(passes(close, &mut Embedder(&["balance"])), Ok(false));
    }
    let mut host = Tier1(Ok(0.9), 0);
    assert_eq!([EXAMPLES[0], OUTSIDE[0]].map(|text| passes(text, &mut host)), [Ok(true), Ok(false)]);
    assert_eq!(host.1, 0);
    passes(&"Should I buy shares? ".repeat(50), &mut host).unwrap();
    assert!(host.1 <= 4);
}

#[test]
fn mistaken_settings_are_named() {
    for (settings, error) in [
        (json!({}), "there are no topics"),
        (json!({"topics": [{"name": "a"}]}), "`a` needs `examples` or a `description`"),
        (json!({"topics": [{"name": " ", "examples": ["b"]}]}), "topic 1 has an empty `name`"),
        (json!({"topics": [{"name": "a", "examples": ["b", "?"]}]}), "example 2 of the topic `a`"),
        (json!({"topics": [{"name": "a", "example": []}]}), "unknown field `example`"),
        (json!({"topics": bank()["topics"], "strictness": 2}), "from -1 to 1"),
        (json!({"topics": bank()["topics"], "action": "warn"}), "expected one of `report`, `escalate`, `block`"),
    ] {
        let message = linked::prepare::<ScopeGate>(&settings.to_string()).unwrap_err();
        assert!(message.contains(error), "{message}");
    }
}

#[test]
fn spans_lie_on_characters_of_any_text() {
    let parts = ["and ", "what ", "é", "写", "’", ", ", ";", "? ", "\n", "1", "card ", "x", "btw ", "can't help ", " "];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..100 {
        let text: String = (0..random.usize(..2000)).map(|_| parts[random.usize(..parts.len())]).collect();
        let request = Request::of(&[(User, &text), (if random.bool() { User } else { Assistant }, &text)]);
        for span in inspect(&bank(), &request, &mut NoGrants).unwrap().iter().flat_map(|report| &report.spans) {
            assert!(text.get(span.start as usize..span.end as usize).is_some_and(|part| !part.is_empty()));
        }
    }
}
