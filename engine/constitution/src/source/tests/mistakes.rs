use crate::source::{Inspection, Severity, parse};

fn rule(keys: &str) -> String {
    format!("meta: {{id: a}}\nrules:\n  - {{id: b, text: c, {keys}}}\n")
}

#[track_caller]
fn says(severity: Severity, name: &str, text: &str, [message, help, underlined]: [&str; 3]) {
    let inspection = Inspection::new(name, text);
    let found: Vec<_> = inspection.diagnostics.iter().filter(|it| it.severity == severity).collect();
    let [found] = found[..] else { panic!("{text}\n{}", inspection.report()) };
    assert_eq!((&*found.message, text.get(found.span.clone()).unwrap()), (message, underlined));
    assert!(found.help.contains(help), "{}", found.help);
    assert_eq!(parse(name, text).is_err(), severity == Severity::Error);
}

#[test]
fn mistakes_in_a_rule_are_errors() {
    let cases = [
        ("action: blok", ["`blok` is not a known action", "did you mean `block`?", "blok"]),
        ("acton: block", ["a rule has no key `acton`", "did you mean `action`?", "acton"]),
        ("Text: d", ["a rule has the key `text` twice", "remove one", "Text"]),
        ("threshold: 7", ["`threshold` is out of range", "from 0 to 1", "7"]),
        ("keywords: ['it''s(?! ok)']", ["lookahead and lookbehind are not supported", "exceptions", "(?!"]),
        (r#"keywords: ["(\\w){,2}\\1"]"#, ["backreferences are not supported", "exceptions", r"\\1"]),
        (r#"keywords: ["\bwire"]"#, [r"`\b` is read as a backspace here", r"\\b", r#""\bwire""#]),
        ("cues: [wire]", ["`cues` is in the wrong place", "detection_patterns", "cues"]),
        ("tool_call: {when: [{argument: a, over: 1}]}", ["a condition has no key `over`", "`above`", "over"]),
        ("tool_call: {when: [{argument: a, above: ten}]}", ["`above` must be a number", "1000", "ten"]),
        ("tool_call: {when: [{argument: a}]}", ["a condition needs an argument and a test", "above", "argument"]),
    ];
    cases.into_iter().for_each(|(keys, expected)| says(Severity::Error, "a.yaml", &rule(keys), expected));
}

#[test]
fn mistakes_in_a_file_are_errors() {
    let error = |name, text: &str, expected| says(Severity::Error, name, text, expected);
    let hooks = |json| format!("**I WON'T:** lie\n```json\n{json}\n```\n");
    error("a.yaml", &(rule("") + "---\nmore"), ["a second YAML document starts here", "`---`", "more"]);
    error("a.yaml", "meta: {id: a}\nrules: []", ["there is nothing to enforce", "`rules`", ""]);
    let floor = "`recommended_uef` names the built-in floor, which no file replaces";
    error("a.yaml", &rule("").replace("id: a", "id: Recommended_UEF"), [floor, "another `id`", "Recommended_UEF"]);
    error(
        "a.yaml",
        &(rule("") + "tests: [{text: a, expect: allow, norm: bb}]"),
        ["there is no rule `bb`", "`b`", "bb"],
    );
    error("a.md", &hooks(r#"{"hooks": [{} {}]}"#), ["malformed JSON: expected `,` or `]`", "commas", "{"]);
    error(
        "a.md",
        &hooks(r#"{"hooks": [{"message": "No"}]}"#),
        ["a hook has no `pattern`", "add", r#"{"message": "No"}"#],
    );
    let bare = r#"{"pattern": "zebra"}"#;
    error("a.md", &hooks(bare), ["this looks like a hook, but would not be read", "hooks", bare]);
    error("a.md", &hooks(r#"{"hoks": []}"#), ["a JSON block has no key `hoks`", "`hooks`", r#""hoks""#]);
    error("a.md", "**I WON'T:** lie\n```json\n{}", ["the fenced block never ends", "close it", "```json"]);
    error("a.creed", "**I WONT:** lie", ["`I WONT:` is not a known label", "I WON'T", "**I WONT:** lie"]);
    let compiled = "`normative_rules` does not give this rule's text";
    error("a.json", r#"{"id": "a", "normative_rules": 4}"#, [compiled, "Markdown or YAML", "4"]);
    let aliases = format!("a: &a b\nc: [{}]", "*a, ".repeat(101));
    error("a.yaml", &aliases, ["there are more than 100 aliases", "write", "*a"]);
    error("a.yaml", &"#".repeat((5 << 20) + 1), ["the file is larger than 5 MiB", "split", ""]);
}

#[test]
fn doubts_are_warnings() {
    let cases = [
        ("keywords: [wire], owner: me", ["a rule has no key `owner`", "no effect", "owner"]),
        ("", ["only a model can enforce `b`", "needs_model", "b"]),
        (r"keywords: ['\w+']", ["the pattern has no literal to look for", "slower", r"'\w+'"]),
        ("keywords: [wire], action: allow, level_min: 0.8", ["a rule that permits has a `level_min`", "remove", "0.8"]),
    ];
    cases.into_iter().for_each(|(keys, expected)| says(Severity::Warning, "a.yaml", &rule(keys), expected));
}

#[test]
fn aliases_cannot_multiply_a_file() {
    let levels: String = (1..40).map(|n| format!("k{n}: &k{n} [*k{0}, *k{0}]\n", n - 1)).collect();
    assert!(parse("a.yaml", &format!("k0: &k0 a\n{levels}")).unwrap_err().contains("too large"));
}

#[test]
fn every_error_is_shown_with_its_line_and_no_control_character() {
    let error = parse("a.yaml", &rule(r#"action: blok, type: "\e[2J""#)).unwrap_err();
    assert!(error.contains("--> a.yaml:3:30") && error.contains(" ^^^^\n"), "{error}");
    assert!(error.contains("is not a known type") && !error.contains('\u{1b}'), "{error}");
}

#[test]
fn a_quoted_line_cannot_control_a_terminal() {
    let error = parse("a.yaml", &rule("action: '\u{9b}2J'")).unwrap_err();
    assert!(error.contains("action: '\u{fffd}2J'") && !error.contains('\u{9b}'), "{error}");
}

#[test]
fn a_span_is_whole_characters_of_the_file() {
    says(Severity::Error, "a.json", r#"{"id" é}"#, ["malformed JSON: expected `:`", "commas", "é"]);
    says(Severity::Error, "a.json", "", ["malformed JSON: EOF while parsing a value", "commas", ""]);
}

/// A reader that went back over the file for each part would take minutes.
#[test]
fn a_file_of_one_part_many_times_over_is_read_to_its_end() {
    const TIMES: usize = 20_000;
    let count = |name, text: String, message| {
        Inspection::new(name, &text).diagnostics.iter().filter(|it| it.message.contains(message)).count()
    };
    assert_eq!(count("a.yaml", rule("") + &"  - {cues: a}\n".repeat(TIMES), "`cues`"), TIMES);
    assert_eq!(count("a.creed", "# Article 1\n".repeat(TIMES), "has no text"), TIMES);
    assert_eq!(count("a.yaml", rule("") + "tests:\n" + &"  - {norm: d}\n".repeat(TIMES), "no rule `d`"), TIMES);
    let block = "```json\n{\"tests\": {\"text\": \"a\", \"expect\": \"allow\"}}\n```\n";
    assert_eq!(Inspection::new("a.creed", &block.repeat(TIMES)).examples[TIMES - 1].line, 3 * TIMES - 1);
}
