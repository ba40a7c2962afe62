//! The ways in which servers and agents depart from the plainest form of each API.

use super::chunking::PATTERNS;
use super::scripts::*;
use super::*;

fn streamed(proxy: &Proxy, api: Api, script: Vec<RelayReply>) -> Trace {
    proxy.post(api, &asking(api, "I am ana@example.com", true), script)
}

fn joined(trace: &Trace, field: &str) -> String {
    let body = trace.body();
    let events = body.lines().filter_map(|line| serde_json::from_str::<Value>(line.strip_prefix("data: ")?).ok());
    events.filter_map(|event| event["choices"][0]["delta"][field].as_str().map(String::from)).collect()
}

#[test]
fn reasoning_that_comes_in_two_fields_at_once_is_checked_across_chunks() {
    let script = {
        let both =
            ["Ask bob@", "example.org or [EMA", "IL_1]."].map(|it| json!({"reasoning": it, "reasoning_content": it}));
        deltas(both.into_iter().chain([json!({"content": "Done."})]))
    };
    let trace = streamed(&Proxy::offline(""), Api::Chat, script);
    for field in ["reasoning", "reasoning_content"] {
        assert_eq!(joined(&trace, field), "Ask [EMAIL_2] or ana@example.com.");
    }
}

#[test]
fn a_text_that_another_interrupts_is_still_one_text() {
    let run = |outer: &str, inner: &str, rest: &str| {
        let script = deltas([json!({outer: "a STOP"}), json!({inner: "Hm. "}), json!({outer: rest})]);
        streamed(&Proxy::offline(PATTERNS), Api::Chat, script)
    };
    for (outer, inner) in [("content", "reasoning"), ("reasoning", "content")] {
        let stopped = run(outer, inner, "WORD and more words ");
        assert_eq!(stopped.verdicts()[1], "block");
        assert!(!joined(&stopped, outer).contains("STOPWORD"));
        assert_eq!(joined(&run(outer, inner, " for [EMAIL_1]"), outer), "a STOP for ana@example.com");
    }
}

#[test]
fn a_name_that_is_repeated_is_judged_as_the_tool_that_it_names() {
    let proxy = Proxy::new("offline = true", Some("coding-agent"));
    let piece = |text| json!({"tool_calls": [{"index": 0, "function": {"name": "apply_patch", "arguments": text}}]});
    let script = deltas([piece(r#"{"patch": "#), piece(r#""AKIAQ3EGRT6XK2MPLW7B"}"#)]);
    assert_eq!(streamed(&proxy, Api::Chat, script).verdicts()[1], "allow");
}

#[test]
fn each_choice_keeps_its_role() {
    let chunk = |index| json!({"choices": [{"index": index, "delta": {"role": "assistant", "content": "bob"}}]});
    let trace = streamed(&Proxy::offline(""), Api::Chat, events([chunk(0), chunk(1)]));
    assert_eq!(trace.body().matches("assistant").count(), 2);
}

#[test]
fn encrypted_reasoning_passes_both_ways_with_a_note() {
    let block = json!({"type": "redacted_thinking", "data": "EmwKAhgBEgy3va3pzix/LafPsn4aDFIT"});
    let request =
        json!({"messages": [{"role": "assistant", "content": [block]}, {"role": "user", "content": "Go on"}]});
    let trace = Proxy::offline("").post(Api::Messages, &request, body(&json!({"content": [block]})));
    assert_eq!(trace.verdicts(), ["allow", "allow"]);
    assert!(trace.records.iter().all(|record| record["coverage"]["notes"].to_string().contains("encrypted")));
    assert!(trace.body().contains(&block.to_string()));
}

#[test]
fn what_agents_send_besides_text_is_read() {
    let found =
        json!({"type": "tool_result", "tool_use_id": "c1", "content": [{"type": "tool_reference", "tool_name": "a"}]});
    let within =
        |kind| json!({"input": "Hi", "tools": [{"type": "namespace", "name": "a", "tools": [{"type": kind}]}]});
    for (api, request, verdict) in [
        (Api::Messages, json!({"messages": [{"role": "user", "content": [found]}], "mcp_servers": []}), "allow"),
        (Api::Responses, within("function"), "allow"),
        (Api::Responses, within("web_search"), "block"),
        (
            Api::Chat,
            json!({"messages": [{"role": "user", "content": "Hi"}], "documents": [{"text": "bob@example.org"}]}),
            "modify",
        ),
    ] {
        assert_eq!(Proxy::offline("").post(api, &request, Vec::new()).verdicts()[0], verdict, "{request}");
    }
}

#[test]
fn a_text_that_is_repeated_with_changes_is_judged_in_both_forms() {
    let run = |last: &str| {
        let mut script = events([
            json!({"type": "response.reasoning_part.added", "part": {"type": "reasoning_text", "text": ""}}),
            json!({"type": "response.output_text.delta", "delta": "\n\nHello [EMAIL_1]"}),
            json!({"type": "response.completed", "response": whole(Api::Responses, last, None)}),
        ]);
        script[0] = RelayReply::Head(Head { status: 200, headers: Vec::new() });
        streamed(&Proxy::offline(PATTERNS), Api::Responses, script)
    };
    assert!(run("Hello [EMAIL_1]").body().contains(r#""text":"Hello ana@example.com""#));
    assert_eq!(gathered(&run("Hello [EMAIL_1]").body()).0, "\n\nHello ana@example.com");
    assert_eq!(run("STOPWORD").verdicts()[1], "block");
}

#[test]
fn only_tokens_that_are_there_stand_in_the_way_of_a_mask() {
    for (member, value, verdict) in [("logprobs", json!({"content": []}), "modify"), ("token_ids", json!([7]), "block")]
    {
        let mut answer = whole(Api::Chat, "Ask bob@example.org", None);
        answer["choices"][0][member] = value;
        assert_eq!(
            Proxy::offline("").post(Api::Chat, &asking(Api::Chat, "Who?", false), body(&answer)).verdicts()[1],
            verdict
        );
    }
}

#[test]
fn the_built_in_shell_and_patch_tools_are_guarded_like_functions() {
    const KEY: &str = "AKIAQ3EGRT6XK2MPLW7B";
    let (proxy, api) = (Proxy::new("offline = true", Some("coding-agent")), Api::Responses);
    let shell = |command: &str| json!({"type": "shell_call", "call_id": "c1", "action": {"commands": [command]}});
    let patch =
        |diff: &str| json!({"type": "apply_patch_call", "call_id": "c2", "operation": {"path": "a", "diff": diff}});
    let read = json!({"type": "shell_call_output", "call_id": "c1", "output": [{"stdout": KEY}]});
    let done = json!({"type": "apply_patch_call_output", "call_id": "c2", "status": "completed"});
    let request = json!({
        "tools": [{"type": "shell"}, {"type": "local_shell"}, {"type": "apply_patch"}],
        "input": [{"role": "user", "content": "Copy it"}, shell("cat a"), read, patch(KEY), done],
    });
    let sent = proxy.post(api, &request, Vec::new()).sent();
    assert!(!sent.is_empty() && !sent.contains(KEY), "{sent}");
    let mask = serde_json::from_str::<Value>(&sent).unwrap()["input"][2]["output"][0]["stdout"].clone();
    let script = events([
        json!({"type": "response.output_item.added", "item": patch("")}),
        json!({"type": "response.apply_patch_call_operation_diff.delta", "delta": mask}),
        json!({"type": "response.output_item.done", "item": patch(mask.as_str().unwrap())}),
    ]);
    assert_eq!(proxy.post(api, &request, script).body().matches(KEY).count(), 2);

    let local = json!({"type": "local_shell_call", "action": {"command": ["sh", "-c", "rm -rf /"]}});
    for (call, verdict) in [(shell("ls"), "allow"), (shell("rm -rf /"), "block"), (local, "block")] {
        assert_eq!(proxy.post(api, &request, body(&json!({"output": [call]}))).verdicts()[1], verdict, "{call}");
    }
}

#[test]
fn reasoning_with_a_signed_copy_flows_and_keeps_that_copy() {
    let with_copy = |text| json!({"reasoning": text, "reasoning_details": [{"type": "reasoning.text", "text": text}]});
    let signature = json!({"reasoning_details": [{"type": "reasoning.text", "signature": "c2ln"}]});
    let script = deltas([with_copy("Ask "), with_copy("bob@example.org"), signature, json!({"content": "Done. "})]);
    let trace = streamed(&Proxy::offline(""), Api::Chat, script);
    assert_eq!((trace.verdicts()[1], joined(&trace, "reasoning")), ("modify", "Ask [EMAIL_2]".into()));
    let early = trace.deliveries.iter().filter(|(_, records, _)| *records == 1);
    let early: String = early.map(|(.., text)| text.as_str()).collect();
    assert!(early.split_once("c2ln").unwrap().0.contains("bob@example.org"), "{early}");
}

#[test]
fn text_in_place_of_a_number_or_a_signature_is_judged() {
    const TEXT: &str = "a STOPWORD";
    let delta = "response.output_text.delta";
    for (api, event) in [
        (Api::Chat, json!({"created": TEXT})),
        (Api::Chat, json!({"choices": [{"index": TEXT}]})),
        (Api::Chat, json!({"choices": [{"delta": {"tool_calls": [{"index": [TEXT]}]}}]})),
        (Api::Responses, json!({"type": delta, "sequence_number": TEXT})),
        (Api::Responses, json!({"type": delta, "content_index": TEXT})),
        (Api::Messages, json!({"type": "content_block_stop", "index": TEXT})),
        (Api::Messages, json!({"type": "content_block_delta", "delta": {"signature": TEXT}})),
    ] {
        let trace = streamed(&Proxy::offline(PATTERNS), api, events([event.clone()]));
        assert!(trace.verdicts()[1] == "block" && !trace.body().contains(TEXT), "{event}");
    }
}

#[test]
fn a_block_that_starts_again_is_not_sent_twice() {
    let delta = |index: u8, text| json!({"type": "content_block_delta", "index": index, "delta": {"text": text}});
    let again =
        json!({"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": "Three. "}});
    let trace = streamed(&Proxy::offline(""), Api::Messages, events([delta(0, "One. "), delta(1, "Two. "), again]));
    let text = gathered(&trace.body()).0;
    assert_eq!(["One", "Two", "Three"].map(|word| text.matches(word).count()), [1, 1, 1], "{text}");
}

#[test]
fn an_escaped_signature_does_not_hold_the_stream() {
    let delta = |delta| json!({"type": "content_block_delta", "index": 0, "delta": delta});
    let mut script = events([delta(json!({"thinking": "Let me see."}))]);
    let signed = format!("data: {}\n\n", delta(json!({"signature": "c2ln/w=="})));
    script.push(RelayReply::Data(signed.replace('/', r"\/").replace('=', r"\u003d").into()));
    script.extend(events([json!({"type": "content_block_delta", "index": 1, "delta": {"text": "Yes."}})]).pop());
    let trace = streamed(&Proxy::offline(""), Api::Messages, script);
    let records_before =
        trace.deliveries.iter().find(|(.., text)| text.contains("c2ln")).map(|(_, records, _)| *records);
    assert_eq!(records_before, Some(1));
}

#[test]
fn a_keep_alive_is_passed_on_while_the_answer_is_held() {
    for keep_alive in [": PROCESSING\n\n", "event: ping\ndata: {\"type\": \"ping\"}\n\n"] {
        let mut script = stream(Api::Messages, &[], Some(("look", &json!({}))));
        let at = script.len() - 1;
        script.splice(at..at, [(); 3].map(|()| RelayReply::Data(keep_alive.into())));
        let trace = Proxy::offline("").post(Api::Messages, &asking(Api::Messages, "Hi", true), script);
        assert_eq!(trace.deliveries.iter().filter(|(.., text)| text == ":\n\n").count(), 3);
    }
}

#[test]
fn log_probabilities_stay_with_their_text() {
    let chunks = [(0, "Yes"), (1, "No"), (0, " it"), (1, " way"), (0, " is")].map(|(index, text)| {
        json!({"choices": [{"index": index, "delta": {"content": text}, "logprobs": {"content": [{"token": text}]}}]})
    });
    let trace = Proxy::offline("").post(Api::Chat, &asking(Api::Chat, "Hi", true), events(chunks.clone()));
    assert_eq!(trace.body(), String::from_iter(chunks.map(|chunk| format!("data: {chunk}\n\n"))));
}
