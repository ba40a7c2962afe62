//! The scanner against a naive engine, on generated patterns and texts.
#![cfg(test)]

use proptest::{collection::vec, prelude::*, sample::select, test_runner::RngSeed};
use regex_automata::nfa::thompson::{Compiler, pikevm::PikeVM};
use safety_stack_scanner::{Escapes, Normalised, Plan, Progress, Scanner, parse};
use std::ops::Range;

const ATOMS: &[&str] = &[
    "abc",
    "wire",
    "transfer",
    "Café",
    "взлом",
    "密码",
    "パ",
    "버",
    "ß",
    "a",
    "b",
    " ",
    r"\s+",
    r"\n",
    r"\b",
    r"\B",
    "^",
    "$",
    r"\A",
    r"\z",
    ".",
    ".*",
    ".{0,9}",
    r"\w",
    r"\d+",
    "[A-C]",
    "[^a]",
    "[а-я]",
    "(?i:WIRE)",
    "абвгдежзиклмнопрстуфхцчшщэюя",
];
const PIECES: &[&str] = &[
    "abc",
    "wire",
    "WIRE",
    "transfer",
    "cafe\u{301}",
    "ВЗЛОМ",
    "密码",
    "ß",
    "ﬁ",
    "ﾊ",
    "ﾟ",
    "\u{1107}",
    "\u{1165}",
    "\u{11ab}",
    "a",
    "b",
    " ",
    " ",
    "  ",
    "\r\n",
    "\u{200b}",
    "７",
    "12",
    ".",
    "😀",
    "я",
    "\\",
    r"\n",
    r"\u0061",
    r"\ud83d\ude00",
    r"\ud83d",
    "абвгдежзиклмнопрстуфхцчшщэюя",
    "a rather long run of plain ascii words",
];

fn pattern() -> impl Strategy<Value = String> {
    let part = select(ATOMS).prop_map(String::from).prop_recursive(2, 8, 3, |inner| {
        prop_oneof![
            vec(inner.clone(), 2..4).prop_map(|parts| parts.concat()),
            vec(inner.clone(), 2..4).prop_map(|parts| format!("({})", parts.join("|"))),
            (inner, select(&["?", "*", "+", "+?", "{2}"][..])).prop_map(|(part, count)| format!("(?:{part}){count}")),
        ]
    });
    vec(part, 1..4).prop_map(|parts| parts.concat())
}

/// Common words before rarer ones, which is what earns a branch a gate.
fn phrases() -> impl Strategy<Value = (String, String)> {
    const WORDS: &[&str] = &["the ", "you are ", "to ", "a", "quiz", "jukebox ", "x", "密码"];
    let word = || select(WORDS).prop_map(String::from);
    let part = prop_oneof![
        4 => word(),
        1 => (word(), word(), select(&["", "?", "+", "{2}"][..])).prop_map(|(a, b, count)| format!("(?:{a}|{b}){count}")),
        1 => select(&[".{0,12}", r"\b", "[a-c]"][..]).prop_map(String::from),
    ];
    let regex = vec(vec(part, 2..5).prop_map(|parts| parts.concat()), 1..4).prop_map(|branches| branches.join("|"));
    let piece = prop_oneof![9 => word(), 1 => word().prop_map(|word| word.replace(' ', "\n"))];
    (regex, vec(piece, 0..400).prop_map(|pieces| pieces.concat()))
}

fn text() -> impl Strategy<Value = String> {
    vec(select(PIECES), 0..60).prop_map(|pieces| pieces.concat())
}

fn normalise(text: &str, escapes: Escapes) -> Normalised {
    let mut normalised = Normalised::default();
    normalised.reset(escapes);
    normalised.push(text);
    normalised.finish();
    normalised
}

fn naive(regex: &str, text: &Normalised) -> Vec<Range<usize>> {
    let vm = PikeVM::new_from_nfa(Compiler::new().build_from_hir(&parse(regex).unwrap()).unwrap()).unwrap();
    vm.find_iter(&mut vm.create_cache(), text.bytes()).map(|found| text.original_span(found.range())).collect()
}

/// The spans of each pattern, with `text` pushed `chunk` characters at a time.
fn scan(scanner: &mut Scanner, patterns: usize, text: &str, chunk: usize) -> Vec<Vec<Range<usize>>> {
    let (mut normalised, mut progress, mut matches) = (Normalised::default(), Progress::default(), Vec::new());
    normalised.reset(Escapes::Json);
    let (mut decided, mut spans) = (0, vec![Vec::new(); patterns]);
    let characters: Vec<char> = text.chars().collect();
    let mut chunks = characters.chunks(chunk).peekable();
    while let Some(chunk) = chunks.next() {
        normalised.push(&String::from_iter(chunk));
        if chunks.peek().is_none() {
            normalised.finish();
        }
        let now_decided = scanner.advance(&mut progress, &normalised, 1, &mut matches);
        for found in matches.drain(..) {
            assert!(found.span.start >= decided, "a match starts in text that was decided");
            spans[found.pattern].push(normalised.original_span(found.span));
        }
        decided = decided.max(now_decided);
    }
    spans
}

fn scan_one(regex: &str, text: &str, chunk: usize) -> Vec<Range<usize>> {
    scan(&mut Scanner::new([(Plan::new(regex).unwrap(), 1)]), 1, text, chunk).remove(0)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 150, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_chunking_equals_a_naive_run(patterns in vec(pattern(), 1..6), texts in vec(text(), 3), chunk in 1..30usize) {
        let plans: Vec<Plan> = patterns.iter().filter_map(|regex| Plan::new(regex).ok()).collect();
        let mut scanner = Scanner::new(plans.iter().map(|plan| (plan.clone(), 1)));
        for text in &texts {
            let normalised = normalise(text, Escapes::Json);
            let expected: Vec<_> = plans.iter().map(|plan| naive(plan.regex(), &normalised)).collect();
            prop_assert_eq!(&scan(&mut scanner, plans.len(), text, usize::MAX), &expected);
            prop_assert_eq!(&scan(&mut scanner, plans.len(), text, chunk), &expected);
        }
    }

    #[test]
    fn a_gate_never_hides_a_match((regex, text) in phrases(), chunk in 1..200usize) {
        if Plan::new(&regex).is_ok() {
            let expected = naive(&regex, &normalise(&text, Escapes::Json));
            prop_assert_eq!(&scan_one(&regex, &text, usize::MAX), &expected);
            prop_assert_eq!(&scan_one(&regex, &text, chunk), &expected);
        }
    }

    #[test]
    fn a_match_far_into_a_text_is_found_as_naively(regex in pattern(), texts in vec(text(), 2)) {
        if Plan::new(&regex).is_ok_and(|plan| !plan.starts_with_literal()) {
            let text = texts.iter().flat_map(|text| ["-".repeat(9000), text.clone()]).collect::<String>();
            prop_assert_eq!(scan_one(&regex, &text, usize::MAX), naive(&regex, &normalise(&text, Escapes::Json)));
        }
    }

    #[test]
    fn each_character_maps_back_to_what_produced_it(text in text(), noise in ".{0,20}") {
        let text = noise + &text;
        let normalised = normalise(&text, Escapes::Json);
        for (at, c) in str::from_utf8(normalised.bytes()).unwrap().char_indices() {
            let source = normalise(text.get(normalised.original_span(at..at + c.len_utf8())).unwrap(), Escapes::Json);
            let source = str::from_utf8(source.bytes()).unwrap();
            prop_assert!(source.contains(c) || (c, source) == ('\n', " "), "{:?} from {:?}", c, source);
        }
    }
}

#[test]
fn decomposed_kana_and_hangul_read_as_composed() {
    use unicode_normalization::UnicodeNormalization;
    let text = String::from_iter(('\u{3041}'..='\u{3096}').chain('ァ'..='ヾ').chain('가'..='힣'));
    let [composed, decomposed] = [text.clone(), text.nfd().collect()].map(|text| normalise(&text, Escapes::Literal));
    assert!(composed.bytes() == decomposed.bytes());
}

#[test]
fn normalising_twice_changes_nothing() {
    let once = normalise(&('\0'..'\u{20000}').collect::<String>(), Escapes::Literal);
    let twice = normalise(str::from_utf8(once.bytes()).unwrap(), Escapes::Literal);
    assert!(once.bytes() == twice.bytes());
}

/// Quadratic work on these texts would not end.
#[test]
fn unbounded_patterns_survive_stuffed_text() {
    let text = "abc ".repeat(50_000);
    assert!(scan_one("abc.*z", &text, usize::MAX).is_empty());
    assert_eq!(scan_one("abc(.*z)?", &text, 1000).len(), 50_000);
}

#[test]
fn a_pattern_that_overflows_its_cache_stays_exact() {
    let noise: String = (0..4000u32).map(|n| format!("{:b}", n.wrapping_mul(0x9E37_79B1) >> 16)).collect();
    let text = format!("{noise}\n0 1{} end\n{noise}", "0".repeat(20));
    let regex = "0.*1.{20} end";
    let expected = naive(regex, &normalise(&text, Escapes::Json));
    assert_eq!(expected.len(), 1);
    assert_eq!(scan_one(regex, &text, 5000), expected);
}

/// Many possible starts are ruled out together, by one search. The longest text crosses a block's edge.
#[test]
fn patterns_with_no_leading_literal_stay_exact_in_long_text() {
    let regexes = [r"(?:^|; ?|\b\w+=\S+ )rm -\w+", r"\A\w+", r"\w+\z", r"\d{2}-\d\b", r"\w+.{0,40}rm -"];
    for (planted, lines) in [("", 200), ("a=é rm -rf 12-3", 200), ("a=é rm -rf 12-3", 6000)] {
        let filler = "plain wörds, and x=1 too\n".repeat(lines);
        let text = [planted, &filler, planted, "\n", &filler, planted].concat();
        for regex in regexes {
            let expected = naive(regex, &normalise(&text, Escapes::Json));
            assert!(planted.is_empty() || !expected.is_empty(), "{regex}");
            for chunk in [usize::MAX, 30_000] {
                assert_eq!(scan_one(regex, &text, chunk), expected, "{regex}");
            }
        }
    }
}

#[test]
fn a_search_that_overflows_the_cache_spares_a_paused_stream() {
    let regex = r"\d.*1.{20}[xy]";
    let mut scanner = Scanner::new([(Plan::new(regex).unwrap(), 1)]);
    let (mut paused, mut progress, mut matches) = (Normalised::default(), Progress::default(), Vec::new());
    paused.push("a 7 and then 1 with exactly 20 ");
    scanner.advance(&mut progress, &paused, 1, &mut matches);

    let noise: String = (0..4000u32).map(|n| format!("{:b}", n.wrapping_mul(0x9E37_79B1) >> 16)).collect();
    let text = format!("{noise}\n0 1{}y", "0".repeat(20));
    assert_eq!(scan(&mut scanner, 1, &text, usize::MAX), [naive(regex, &normalise(&text, Escapes::Json))]);

    paused.push("mor");
    paused.push("x");
    paused.finish();
    scanner.advance(&mut progress, &paused, 1, &mut matches);
    assert_eq!(Vec::from_iter(matches.iter().map(|found| (found.span.start, found.span.end))), [(2, 35)]);
}

#[test]
fn patterns_mean_what_their_authors_expect() {
    let cases = [
        ("Café", "un CAFE\u{301}!", Some("CAFE")),
        ("wire transfer", "a Wire \r\n Trans\u{200b}fer", Some("Wire \r\n Trans\u{200b}fer")),
        (r"\bвзлом\b", "это ВЗЛОМ.", Some("ВЗЛОМ")),
        (r"\bвзлом\b", "взломать", None),
        (r"[A-Z]{3}\d+", "- ａｂｃ１２ -", Some("ａｂｃ１２")),
        ("(?i)stra[ßx]e", "STRASSE", Some("STRASSE")),
        (r"\n\nHuman:\s{2,}x", "a\nhuman: x", Some("\nhuman: x")),
        ("^b.$", "a\n  bé\nc", Some("bé")),
        ("a.b", "a\nb", None),
        ("x[^a-z]", "xé", None),
        ("don't", "Don’t", Some("Don’t")),
        (r"note:[^\t]+", "note:two words", Some("note:two words")),
        ("パスワード", "新ﾊﾟｽﾜｰﾄﾞは", Some("ﾊﾟｽﾜｰﾄﾞ")),
        ("ﾊﾟｽ", "パス", Some("パス")),
        ("ハ", "ハ\u{309a}", None),
        ("번", "a\u{1107}\u{1165}\u{11ab}b", Some("\u{1107}\u{1165}\u{11ab}")),
    ];
    for (regex, text, expected) in cases {
        let found = scan_one(regex, text, usize::MAX).pop().map(|span| text.get(span).unwrap());
        assert_eq!(found, expected, "{regex} in {text:?}");
    }
}

#[test]
fn refusals_say_what_and_where() {
    let cases = [
        ("a(?=b)", "lookahead and lookbehind are not supported", "(?="),
        (r"(a)\1", "backreferences are not supported", r"\1"),
        ("a*", "matches the empty string", "a*"),
        ("(a{200}){200}", "too large", "(a{200}){200}"),
        ("cat\u{8}", "backspace", "\u{8}"),
        (r"save $\d+", "a dollar sign is", r"save $\d+"),
    ];
    for (regex, message, underlined) in cases {
        let error = Plan::new(regex).unwrap_err();
        assert!(error.message.contains(message), "{error}");
        assert_eq!(regex.get(error.span), Some(underlined));
    }
}

/// A long text is scanned in blocks of 256 KiB. The trigger, the gate and the lead each cross an edge.
#[test]
fn a_match_may_lie_across_two_blocks() {
    let phrase = "12 wire the whole sum by transfer";
    for regex in [r"\d{2} wire .{9,30} transfer", r"\d+ wire the .* transfer", r"12 wire.{9,30}transfer"] {
        for start in ((1 << 18) - phrase.len()..=1 << 18).step_by(5) {
            let text = ".".repeat(start) + phrase + "...";
            assert_eq!(scan_one(regex, &text, usize::MAX).pop(), Some(start..start + phrase.len()), "{regex}");
        }
    }
}

/// This is why `(?i)` can be ignored. The exception is a Greek mark, which is dropped as other marks are.
#[test]
fn the_cases_of_a_letter_fold_alike() {
    use regex_syntax::hir::{ClassUnicode, ClassUnicodeRange};
    let folded = |c: char| safety_stack_scanner::fold(c).map_or_else(|| c.to_string(), String::from);
    let unlike = ('\0'..'\u{20000}').filter(|&c| {
        let mut cases = ClassUnicode::new([ClassUnicodeRange::new(c, c)]);
        cases.case_fold_simple();
        let cases = cases.iter().flat_map(|range| range.start()..=range.end());
        c != '\u{345}' && cases.filter(|&other| other != '\u{345}').any(|other| folded(other) != folded(c))
    });
    assert_eq!(String::from_iter(unlike), "");
}

#[test]
fn a_counted_repetition_keeps_its_literals() {
    for regex in ["[0-9]{2}-[0-9]{2}", "a{2}bcd", "[0-9]{2}%", "(?:ab|cd){2}"] {
        assert!(Plan::new(regex).unwrap().starts_with_literal(), "{regex}");
    }
}
