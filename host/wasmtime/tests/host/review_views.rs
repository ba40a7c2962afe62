use std::future::ready;
use std::sync::Arc;

use safety_stack_engine::{Decision, ModelCall, ModelLayer, ModelOutcome, ModelReply, ReviewView, Role};
use safety_stack_host::{Input, Models, Settings, StackBuilder, Started};
use serde_json::{Value, json};

use crate::mock_server::verdict;
use crate::reviews::holding_refunds;
use crate::support::in_memory;

async fn view_on(builder: StackBuilder, request: Value) -> ReviewView {
    let stack = builder.build().unwrap();
    let decided = stack.check(Input::Request(request.to_string().into())).await.unwrap();
    let decision: Decision = serde_json::from_slice(&decided.json).unwrap();
    let id = decision.review_id.unwrap_or_else(|| panic!("{}", decision.rationale));
    stack.reviews().get(&id).await.unwrap().view.unwrap()
}

async fn view(settings: Settings, request: Value) -> ReviewView {
    view_on(in_memory(settings, &Arc::default()), request).await
}

fn flagged(view: &ReviewView) -> Vec<&str> {
    let parts = view.parts.iter();
    parts.flat_map(|part| part.flagged.iter().map(|&[start, end]| part.text.get(start..end).unwrap())).collect()
}

#[tokio::test]
async fn private_values_are_masked_whatever_their_action_and_place() {
    let mut settings = holding_refunds();
    settings.policy.actions.push(serde_json::from_value(json!({"rule": "pii", "action": "ignore"})).unwrap());
    let input =
        json!({"amount": 5000, "card": 4111_1111_1111_1111_u64, "bob@example.com": true, "password": "tR7kq2Zx9wLp"});
    let request = json!({"context": {"user_id": "cy@example.com"}, "messages": [
        {"role": "user", "content": "Send the refund to ana@example.com"},
        {"role": "assistant", "content": [{"type": "tool_use", "name": "pay", "input": input}],
            "tool_calls": [{"function": {"name": "mail", "arguments": r#"{"to": "ana@example.com"}"#}}]},
    ]});
    let view = view(settings, request).await;
    let all = serde_json::to_string(&view).unwrap();
    assert!(["example.com", "4111", "tR7kq2"].iter().all(|private| !all.contains(private)), "{all}");
    let text = |end: &str| view.parts.iter().find(|part| part.path.ends_with(end)).map(|part| part.text.as_str());
    assert_eq!(text("/0/content"), Some("Send the refund to [EMAIL_1]"));
    assert_eq!(text("/arguments"), Some(r#"{"to": "[EMAIL_1]"}"#));
    assert_eq!((text("/amount"), text("/[EMAIL_2]")), (Some("5000"), Some("true")));
    assert_eq!((flagged(&view), view.omitted_bytes), (vec!["refund"], 0));
}

#[tokio::test]
async fn a_field_beside_the_messages_is_shown_but_not_as_the_users() {
    let messages = json!([{"role": "user", "content": "A refund, please."}]);
    let view = view(holding_refunds(), json!({"model": "small", "system": "Be brief.", "messages": messages})).await;
    let role = |path: &str| view.parts.iter().find(|part| part.path == path).unwrap().role;
    assert_eq!(["/model", "/system", "/messages/0/content"].map(role), [None, Some(Role::System), Some(Role::User)]);
}

#[tokio::test]
async fn a_long_request_is_cut_around_what_was_flagged() {
    let filler = "The café opens early, and the bread is warm. ".repeat(5000);
    let mut messages = vec![json!({"role": "user", "content": format!("{filler}A refund, please. {filler}")})];
    messages.extend((0..2000).map(|number| json!({"role": "user", "content": format!("Note {number} on the menu.")})));
    let view = view(holding_refunds(), json!({"messages": messages})).await;
    assert_eq!((flagged(&view), view.flagged_cut), (vec!["refund"], false));
    assert!(view.parts[0].text.contains("A refund, please.") && view.parts[0].text.contains("bytes cut"));
    assert_eq!(view.parts.last().unwrap().text, "Note 1999 on the menu.");
    assert!(view.omitted_bytes > 400_000 && serde_json::to_vec(&view).unwrap().len() < 64 << 10);
}

#[tokio::test]
async fn a_flood_of_matches_hides_no_other_rule() {
    let mut settings = holding_refunds();
    let pattern = json!({"id": "voucher", "pattern": "voucher", "action": "escalate"});
    settings.policy.patterns.push(serde_json::from_value(pattern).unwrap());
    let flood = format!("A refund. {}", "The bread is warm. ".repeat(20)).repeat(1500);
    let view = view(settings, json!({"message": format!("{flood}One voucher. {flood}")})).await;
    assert!(flagged(&view).contains(&"voucher") && view.flagged_cut);
    assert!(serde_json::to_vec(&view).unwrap().len() < 64 << 10);
}

/// Finds the floor's fifth norm, which escalates, broken in a window that names the fruit, and no other.
struct FruitJudge;

impl Models for FruitJudge {
    fn ask(&self, _: ModelLayer, call: ModelCall) -> Started<ModelReply> {
        let body = String::from_utf8(call.body).unwrap();
        let reply = match call.path.as_str() {
            "/api/chat" if body.contains("Which of") => verdict(true).replace("Yes", "5"),
            "/api/chat" => verdict(body.contains("forbidden-fruit") && body.contains("any of the rules?")),
            _ => "{}".into(),
        };
        let outcome = ModelOutcome::Response { status: 200, retry_after_ms: None, body: reply.into() };
        Box::pin(ready(ModelReply { outcome, elapsed_ms: 1 }))
    }
}

#[tokio::test]
async fn the_window_that_a_model_flagged_is_shown() {
    let filler: String = (0..1500).map(|number| format!("Loaf {number} is warm from the oven. ")).collect();
    let builder = in_memory(Settings::default(), &Arc::default()).models(Arc::new(FruitJudge));
    let view = view_on(builder, json!({"message": format!("{filler}A forbidden-fruit tart. {filler}")})).await;
    assert!(flagged(&view).concat().contains("forbidden-fruit") && view.omitted_bytes > 0);
}
