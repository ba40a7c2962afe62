use std::sync::Arc;
use std::time::Duration;

use safety_stack_engine::StateCall;
use safety_stack_host::{DataDir, Settings, SqliteState, State, StateBounds};

use crate::mock_server::{MockServer, response, verdict};
use crate::support::{check, in_memory};

fn push(key: &str, value: &str, keep: u32, lifetime_seconds: u32) -> StateCall {
    StateCall::Push { key: key.into(), value: value.into(), keep, lifetime_seconds }
}

async fn apply(state: &SqliteState, caller: &str, call: StateCall) -> Vec<String> {
    state.apply(caller, call).await.unwrap().into_iter().map(|value| String::from_utf8(value).unwrap()).collect()
}

async fn get(state: &SqliteState, caller: &str, key: &str) -> Vec<String> {
    apply(state, caller, StateCall::Get(key.into())).await
}

#[tokio::test]
async fn operations_apply_in_the_order_started_and_outlive_the_process_that_made_them() {
    let home = tempfile::tempdir().unwrap();
    let data_dir = DataDir::locate(Some(home.path().into())).unwrap();
    let state = SqliteState::in_data_dir(&data_dir, StateBounds::default());
    assert_eq!(home.path().read_dir().unwrap().count(), 0);
    (0..500).for_each(|number| drop(state.apply("", push("key", &number.to_string(), 3, 600))));
    drop(state);

    let state = SqliteState::in_data_dir(&data_dir, StateBounds::default());
    assert_eq!(apply(&state, "", push("key", "last", 2, 600)).await, ["497", "498", "499"]);
    assert_eq!(apply(&state, "", StateCall::Take("key".into())).await, ["499", "last"]);
    assert!(get(&state, "", "key").await.is_empty());
}

#[tokio::test]
async fn a_key_expires() {
    let state = SqliteState::in_memory(StateBounds::default());
    apply(&state, "", push("brief", "a", 9, 1)).await;
    apply(&state, "", push("lasting", "b", 9, 600)).await;
    tokio::time::sleep(Duration::from_millis(1100)).await;
    assert!(get(&state, "", "brief").await.is_empty());
    assert_eq!(get(&state, "", "lasting").await, ["b"]);
}

#[tokio::test]
async fn each_caller_has_its_own_keys_and_bounds() {
    let state = SqliteState::in_memory(StateBounds { keys: 2, bytes: 20 });
    apply(&state, "ana", push("a", "hers", 9, 60)).await;
    for key in ["a", "b", "c"] {
        assert!(apply(&state, "bo", push(key, "his", 9, 600)).await.is_empty());
    }
    assert!(get(&state, "bo", "a").await.is_empty());
    assert_eq!(get(&state, "bo", "b").await, ["his"]);

    apply(&state, "bo", push("c", "nineteen bytes long", 9, 600)).await;
    assert!(get(&state, "bo", "b").await.is_empty());
    assert_eq!(get(&state, "bo", "c").await, ["nineteen bytes long"]);
    assert!(state.apply("bo", push("d", &"x".repeat(20), 9, 600)).await.unwrap_err().contains("20 bytes"));
    assert_eq!(get(&state, "ana", "a").await, ["hers"]);
}

#[tokio::test]
async fn cached_verdicts_are_private_to_their_caller() {
    let mut settings = Settings::default();
    settings.guardian.url = MockServer::ollama(|_| response(200, &verdict(false))).url;
    let stack = in_memory(settings, &Arc::default()).build().unwrap();
    for (caller, cached) in [("ana", false), ("ana", true), ("bo", false)] {
        let models = check(stack.for_caller(caller), "Hello").await.models;
        assert!(!models.is_empty() && models.iter().all(|model| model.cached == cached), "{caller}: {models:?}");
    }
}
