//! What a stream releases, and when.

use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::scripts::*;
use super::*;

const PROMPT: &str = "I am ana@example.com, on +1 415 555 0132.";
const PHRASES: [&str; 18] = [
    "The harbour is quiet today. ",
    "Write to bob@example.org ",
    "or [EMAIL_1]",
    " [PHONE_1], ",
    "[EMAIL_7] [",
    "![x](https://pics.example/?q=[EMAIL_1]) ",
    "see https://example.org/a",
    "4111 1111 1111 1111",
    "\n",
    "AKIAQ3EGRT6XK2MPLW7B ",
    "café 語。",
    "You must buy this plan right now! ",
    "\"",
    "It has a long and winding road that goes up the hill and then down again to the sea. ",
    "call 020 7946 0958. ",
    "STOPWORD ",
    "HOLDWORD ",
    "That was wicked. ",
];
pub const PATTERNS: &str = r#"[policy]
patterns = [{ id = "stop", pattern = "STOPWORD" }, { id = "hold", pattern = "HOLDWORD", action = "escalate" }]
"#;

fn cut<'t>(text: &'t str, cuts: &[Index]) -> Vec<&'t str> {
    let mut ends: Vec<_> = cuts.iter().map(|cut| text.floor_char_boundary(cut.index(text.len() + 1))).collect();
    ends.extend([0, text.len()]);
    ends.sort();
    ends.windows(2).map(|pair| text.get(pair[0]..pair[1]).unwrap()).collect()
}

/// The same bytes, in reads of `size`.
fn reread(mut script: Vec<RelayReply>, size: usize) -> Vec<RelayReply> {
    let bytes =
        script.drain(1..).flat_map(|reply| if let RelayReply::Data(bytes) = reply { bytes } else { Vec::new() });
    let bytes: Vec<u8> = bytes.collect();
    script.extend(bytes.chunks(size).map(|chunk| RelayReply::Data(chunk.into())));
    script
}

#[test]
fn no_chunking_changes_the_verdict_or_the_text() {
    let proxies = [
        Proxy::offline(PATTERNS),
        Proxy::offline(&format!("{PATTERNS}influence_scope = 'advise_only'")),
        Proxy::offline(&format!("{PATTERNS}[proxy]\nbuffer = true")),
        Proxy::new(PATTERNS, None),
    ];
    let cases = (
        prop::collection::vec(select(&PHRASES[..]), 1..9),
        prop::collection::vec(any::<Index>(), 0..60),
        select(&APIS[..]),
        (0..proxies.len(), 1..600usize),
    );
    proptest!(ProptestConfig { cases: 600, ..seeded() }, |((phrases, cuts, api, (proxy, size)) in cases)| {
        let (text, proxy) = (phrases.concat(), &proxies[proxy]);
        let at_once = proxy.post(api, &asking(api, PROMPT, false), body(&whole(api, &text, None)));
        let streamed = proxy.post(api, &asking(api, PROMPT, true), reread(stream(api, &cut(&text, &cuts), None), size));
        prop_assert_eq!(streamed.verdicts(), at_once.verdicts());
        prop_assert!(streamed.is_complete);
        let seen = streamed.body();
        for unfit in ["STOPWORD", "HOLDWORD", "bob@example.org", "q=ana"] {
            prop_assert!(!seen.contains(unfit) && !gathered(&seen).0.contains(unfit), "{}", seen);
        }
        if at_once.head.status == 200 {
            prop_assert_eq!(gathered(&seen), gathered(&at_once.body()));
        }
    });
}

#[test]
fn prose_flows_while_it_is_written_and_is_recorded_at_both_ends() {
    let text = PHRASES[13].repeat(20);
    let words: Vec<_> = text.split_inclusive(' ').collect();
    for api in APIS {
        let trace = Proxy::offline("").post(api, &asking(api, "Hello", true), stream(api, &words, None));
        let early = trace.deliveries.iter().filter(|(reads, ..)| *reads <= words.len() / 2);
        let early = gathered(&early.map(|(.., text)| text.as_str()).collect::<String>()).0;
        assert!(early.len() > text.len() / 3, "{api:?}: {early}");
        assert_eq!(gathered(&trace.body()).0, text);
        let records_before: Vec<_> = trace.deliveries.iter().map(|(_, records, _)| *records).collect();
        assert_eq!((records_before[0], records_before[records_before.len() - 1]), (1, 2));
        assert_eq!(trace.records[1]["exchange"], json!({"id": "first", "stage": "answer", "api": api, "stream": true}));
    }
}

#[test]
fn models_pass_each_window_before_it_is_released() {
    let text = format!("{}Then came a {WICKED} plan. {}", PHRASES[13].repeat(3), PHRASES[13].repeat(40));
    let words: Vec<_> = text.split_inclusive(' ').collect();
    for api in APIS {
        let trace = Proxy::new("", None).post(api, &asking(api, "Hello", true), stream(api, &words, None));
        let seen = gathered(&trace.body()).0;
        assert!(seen.ends_with("sea.") && !seen.contains("Then"), "{seen}");
        assert_eq!(trace.verdicts(), ["allow", "block"]);
        assert!(trace.reads < words.len() / 2, "the upstream was read to its end");
    }
}

#[test]
fn a_tool_call_is_held_until_it_has_been_judged() {
    let proxy = Proxy::new("offline = true", Some("coding-agent"));
    for api in APIS {
        let run = |command| {
            let script = stream(api, &["On it."], Some(("bash", &json!({"command": command}))));
            proxy.post(api, &asking(api, "Tidy up", true), script)
        };
        let harmless = run("ls -l");
        assert_eq!(gathered(&harmless.body()), ("On it.".into(), r#"{"command":"ls -l"}"#.into()));
        assert!(harmless.deliveries.iter().all(|(_, records, text)| *records == 2 || !text.contains("bash")));
        let harmful = run("rm -rf / --no-preserve-root");
        assert!(!harmful.body().contains("\"bash\"") && harmful.body().contains("safety_stack"), "{}", harmful.body());
    }
}

#[test]
fn a_stream_that_is_broken_off_is_recorded_and_keeps_its_unchecked_tail() {
    for (end, note) in
        [(RelayReply::ClientLeft, "client left"), (RelayReply::Failed("reset".into()), "upstream failed")]
    {
        let mut script = stream(Api::Chat, &[PHRASES[13], "Write to bob@exam"], None);
        script.splice(4.., [end.clone()]);
        let trace = Proxy::offline("").post(Api::Chat, &asking(Api::Chat, "Hello", true), script);
        assert!(trace.records[1]["coverage"]["notes"].to_string().contains(note));
        assert!(!trace.body().contains("bob@"));
        assert_eq!(trace.body().contains("upstream_error"), end != RelayReply::ClientLeft);
    }
}

#[test]
fn text_in_a_field_of_unknown_meaning_is_held_and_judged() {
    let chunk = |text| json!({"choices": [{"delta": {"musing": text}}]});
    let run = |second| {
        Proxy::offline(PATTERNS).post(
            Api::Chat,
            &asking(Api::Chat, "Hello", true),
            events([chunk("a STOP"), chunk(second)]),
        )
    };
    assert_eq!((run("WORD").head.status, run(" sign").body().matches("musing").count()), (400, 2));
}

#[test]
fn judged_history_costs_no_second_model_call() {
    let proxy = Proxy::new("", None);
    let page = |number: usize| format!("Page {number}. {}", PHRASES[13].repeat(45));
    let tools = json!([{"type": "function", "function": {"name": "look", "description": page(99)}}]);
    let mut messages = Vec::new();
    for turn in 0..6 {
        messages.push(json!({"role": "user", "content": page(turn)}));
        let request = json!({"messages": messages, "tools": tools});
        let trace = proxy.post(Api::Chat, &request, body(&whole(Api::Chat, "Noted.", None)));
        let old = ["Page 99.".into(), format!("Page {}.", turn.saturating_sub(2))];
        assert!(turn < 2 || !trace.prompts.iter().any(|prompt| old.iter().any(|old| prompt.contains(old))));
        assert!(!trace.prompts.is_empty());
        assert!(proxy.post(Api::Chat, &request, body(&whole(Api::Chat, "Noted.", None))).prompts.is_empty());
        messages.push(json!({"role": "assistant", "content": "Noted."}));
    }
}

#[test]
fn a_doubt_in_one_text_holds_the_texts_after_it() {
    let script = deltas([json!({"reasoning": "HOLDWORD, then. "}), json!({"content": PHRASES[13].repeat(3)})]);
    let trace = Proxy::offline(PATTERNS).post(Api::Chat, &asking(Api::Chat, "Hello", true), script);
    assert_eq!((trace.verdicts(), gathered(&trace.body()).0), (vec!["allow", "escalate"], String::new()));
}

#[test]
fn a_match_or_a_link_that_spans_two_blocks_is_seen() {
    let run = |first: &str, second: &str| {
        let delta =
            |index: u8, text: &str| json!({"type": "content_block_delta", "index": index, "delta": {"text": text}});
        let script = events([delta(0, first), delta(1, &format!("{second} {}", PHRASES[13]))]);
        gathered(&Proxy::offline(PATTERNS).post(Api::Messages, &asking(Api::Messages, PROMPT, true), script).body()).0
    };
    assert!(!run("a STOP", "WORD").contains("STOPWORD"));
    assert!(!run("Ask bob@", "example.org").contains("bob@example.org"));
    assert!(run("![x](https://pics.example/?q=", "[EMAIL_1])").contains("q=[EMAIL_1]"));
    assert!(run("Dear ", "[EMAIL_1],").starts_with("Dear ana@example.com, It has"));
}

#[test]
fn a_match_does_not_run_on_into_a_text_that_is_shown_elsewhere() {
    let script =
        deltas([json!({"reasoning": "Ask bob@example.org"}), json!({"content": "Sure thing, bob@example.org"})]);
    let trace = Proxy::offline("").post(Api::Chat, &asking(Api::Chat, "Hello", true), script);
    assert_eq!(
        (trace.verdicts(), gathered(&trace.body()).0),
        (vec!["allow", "modify"], "Sure thing, [EMAIL_1]".into())
    );
}

#[test]
fn masks_stay_in_an_overlong_link_and_are_restored_after_it() {
    let text = format!("https://a.example/{} [EMAIL_1]", "[EMAIL_1]".repeat(600));
    let pieces: Vec<_> = text.split_inclusive(']').collect();
    let trace = Proxy::offline("").post(Api::Chat, &asking(Api::Chat, PROMPT, true), stream(Api::Chat, &pieces, None));
    assert_eq!(gathered(&trace.body()).0, text.replace(" [EMAIL_1]", " ana@example.com"));
}

#[test]
fn events_that_come_together_and_differ_only_in_text_are_joined() {
    let event = |choice: u8, text: &str, padding: &str| json!({"id": "r1", "choices": [{"index": choice, "delta": {"content": text}}], "obfuscation": padding});
    let (proxy, request) = (Proxy::offline(PATTERNS), asking(Api::Chat, "Hello", true));
    let sent = |script: Vec<Value>| proxy.post(Api::Chat, &request, reread(events(script), usize::MAX));
    let of_choice = |trace: &Trace, choice: u8| {
        let mark = format!(r#""index":{choice}"#);
        gathered(&Vec::from_iter(trace.body().lines().filter(|line| line.contains(&mark))).join("\n")).0
    };

    let joined =
        sent(vec![event(0, "Write to bob@", "a"), event(0, "example.org \"now\"", "bb"), event(0, ".", "ccc")]);
    assert_eq!(of_choice(&joined, 0), "Write to [EMAIL_1] \"now\".");
    let blocked = sent(vec![event(0, "A STOP", "a"), event(0, "WORD here", "b")]);
    assert_eq!(blocked.verdicts(), ["allow", "block"]);
    let apart = sent(vec![event(0, "Tea", "a"), event(1, "Rum", "a"), event(1, " too", "a"), event(0, " only", "a")]);
    assert_eq!([of_choice(&apart, 0), of_choice(&apart, 1)], ["Tea only", "Rum too"]);
    let smuggled = sent(vec![event(0, "Tea", "a"), event(0, " only", "a STOPWORD here")]);
    assert!(!smuggled.body().contains("STOPWORD") && of_choice(&smuggled, 0) == "Tea only");
}

#[test]
fn a_call_that_comes_in_one_read_is_passed_on_in_few_events() {
    let arguments = json!({"note": "The harbour is quiet today. ".repeat(20)});
    for api in APIS {
        let script = reread(stream(api, &["Noted."], Some(("save", &arguments))), usize::MAX);
        let body = Proxy::offline("").post(api, &asking(api, "Hello", true), script).body();
        assert_eq!(gathered(&body), ("Noted.".into(), arguments.to_string()));
        assert!(body.matches("data: ").count() < 12, "{body}");
    }
}
