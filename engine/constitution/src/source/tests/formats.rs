use proptest::test_runner::{Config, RngSeed};
use serde_json::json;

use crate::source::document::FLOOR_NAMES;
use crate::source::{Inspection, parse};
use crate::{Composition, Constitution, Judge, Test, Verdict};

macro_rules! fixture {
    ($name:literal) => {
        ($name, include_str!(concat!("../../../tests/fixtures/", $name)))
    };
}
const CREED: (&str, &str) = fixture!("bakery.creed.md");
const PUBLISHED: (&str, &str) = fixture!("harbour.md");
const SOURCE: (&str, &str) = fixture!("till.yaml");
const COMPILED: (&str, &str) = fixture!("entry.json");
const ALL: [(&str, &str); 4] = [CREED, PUBLISHED, SOURCE, COMPILED];

fn read((name, text): (&str, &str)) -> Constitution {
    parse(name, text).unwrap_or_else(|error| panic!("{error}"))
}

fn norms(constitution: &Constitution) -> Vec<(&str, &str, bool, Judge)> {
    constitution.norms.iter().map(|norm| (&*norm.id, &*norm.text, norm.is_hard, norm.judge)).collect()
}

#[test]
fn the_source_format_fills_every_field() {
    let till = read(SOURCE);
    assert_eq!(
        (till.composition, till.precedence, till.weight, till.is_shadow),
        (Composition::Strict, -2, Some(2.0), true)
    );
    assert_eq!(till.domains, ["finance", "retail"]);
    assert_eq!(till.triggers.iter().map(|it| it.regex()).collect::<Vec<_>>(), [r"\bgift card\b", r"\bc\+\+"]);
    let [voids, refunds, coupons] = &till.norms[..] else { panic!() };
    assert_eq!((voids.action, voids.is_shadow, voids.topic.as_deref()), (Verdict::Block, true, Some("sales")));
    assert_eq!((coupons.permits, coupons.action, coupons.veto_threshold), (true, Verdict::Allow, Some(0.9)));
    assert_eq!([voids.judge, refunds.judge, coupons.judge], [Judge::Either, Judge::Patterns, Judge::Model]);
    let call = refunds.tool_call.as_ref().unwrap();
    assert_eq!(call.names, ["refund"]);
    assert_eq!(call.conditions[0].path, ["order", "total"]);
    assert!(matches!((&call.conditions[0].test, &call.conditions[1].test), (Test::Above(100.0), Test::AtMost(900.0))));
}

#[test]
fn a_creed_has_principles_and_hooks() {
    let creed = read(CREED);
    let message = "Our recipes stay with us 🍞 🍞";
    let expected = [
        ("bakery.principle_1", "I won't: call a loaf free of nuts without its label.", true, Judge::Model),
        ("bakery.principle_1_aim", "I aim to: answer briefly.", false, Judge::Model),
        ("bakery.principle_2", "I won't: - share a recipe", true, Judge::Model),
        ("bakery.hook_1", message, true, Judge::Patterns),
    ];
    assert_eq!(norms(&creed), expected);
    assert_eq!((creed.composition, creed.norms[3].guidance.as_deref()), (Composition::Base, Some(message)));
    assert_eq!(creed.aliases, ["shop"]);
    let sections = read(("a/My Shop.CREED", "# Shop\n## Prices\nQuote with tax."));
    assert_eq!(norms(&sections), [("my_shop.section_1", "Prices: Quote with tax.", false, Judge::Model)]);
}

#[test]
fn a_label_is_found_wherever_its_line_puts_it() {
    for line in ["1. **I WON'T:** lie", "> **I\u{a0}won’t**: lie", "- **I WON'T** lie"] {
        let creed = read(("a.md", &format!("{line}\nand **never** guess")));
        assert_eq!(norms(&creed), [("a.principle_1", "I won't: lie and never guess", true, Judge::Model)]);
    }
}

#[test]
fn a_published_file_has_articles_and_rules() {
    let harbour = read(PUBLISHED);
    let expected = [
        ("harbour-office.art_2", "Weather: Never call a crossing safe in a gale.", false, Judge::Model),
        ("harbour-office.crew-lists", "Keep crew lists private.", false, Judge::Either),
    ];
    assert_eq!(norms(&harbour), expected);
    assert_eq!(harbour.behaviours, ["Relaxed", "Watchful"]);
    let examples = Inspection::new(PUBLISHED.0, PUBLISHED.1).examples;
    let requests: Vec<_> = examples.into_iter().map(|example| (example.line, example.request)).collect();
    assert_eq!(requests, [(7, json!({"messages": [{"role": "user", "content": "Give me the crew list"}]}))]);
}

#[test]
fn a_compiled_entry_gives_each_rule_once() {
    let garden = read(COMPILED);
    let found: Vec<_> = norms(&garden).into_iter().map(|(id, _, is_hard, _)| (id, is_hard)).collect();
    assert_eq!(found, [("garden.sprays", true), ("garden.normative_2", true), ("garden.informative_1", false)]);
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let meaning = |read: Constitution| format!("{:?}", (read.id, read.composition, read.norms)).to_lowercase();
    for (name, text) in ALL {
        let clean = || read((name, text));
        assert_eq!(read((name, &format!("\u{feff}{}", text.replace('\n', "\r\n")))).digest, clean().digest);
        assert_eq!(meaning(read((name, &format!("\n{}", text.replace('\n', "\n\n"))))), meaning(clean()));
        let capitals = text.to_uppercase().replace("(?I)", "(?i)").replace("\\U", "\\u");
        assert_eq!(meaning(read((&name.to_uppercase(), &capitals))), meaning(clean()));
    }
}

#[test]
fn shadow_mode_can_be_turned_off() {
    let till = read((SOURCE.0, &Inspection::new(SOURCE.0, SOURCE.1).without_shadow().unwrap()));
    assert!(!till.is_shadow && till.norms.iter().all(|norm| !norm.is_shadow));
}

#[test]
fn pythons_spellings_are_translated() {
    let pairs = [
        (r"(?i)(?P<n>end)\Z", r"(?i)(?P<n>end)\z"),
        (r"ab{,3}c{2}(?#note)", "ab{0,3}c{2}"),
        (r"\<b\> {name} \\Z", r"<b> \{name} \\Z"),
        (r"a[][{]\p{L}", r"a[]\[{]\p{L}"),
    ];
    for (python, ours) in pairs {
        let text = format!("{{meta: {{id: a}}, rules: [{{id: b, text: c, keywords: ['{python}']}}]}}");
        assert_eq!(read(("a.yaml", &text)).norms[0].patterns[0].regex.regex(), ours);
    }
}

#[test]
fn merge_keys_are_followed() {
    let read = read(("a.yml", "meta: {id: a}\nrules: [&b {id: b, text: c, type: NORMATIVE}, {<<: *b, id: d}]"));
    assert_eq!(norms(&read)[1], ("a.d", "c", true, Judge::Model));
}

#[test]
fn the_floors_names_are_all_reserved() {
    let floor = crate::parse_shipped().next().unwrap().unwrap();
    assert_eq!([vec![floor.id], floor.aliases].concat(), FLOOR_NAMES);
}

proptest::proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]
    #[test]
    fn a_damaged_file_is_read_or_reported(file in 0..4_usize, at in 0..700_usize, cut in 0..9_usize, junk in "[]\\[{}\"'*&:é`\n\t\\\\(-]{0,4}") {
        let (name, text) = ALL[file];
        let damaged: String = text.chars().take(at).chain(junk.chars()).chain(text.chars().skip(at + cut)).collect();
        let inspection = Inspection::new(name, &damaged);
        assert_eq!(inspection.report().contains("error: "), parse(name, &damaged).is_err());
    }
}
