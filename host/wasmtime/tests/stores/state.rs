use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use safety_stack_engine::StateCall;
use safety_stack_host::{State, StateBounds};

use crate::{Place, awkward_text};

on_both!(operations_are_ordered_atomic_and_lasting, keys_expire_and_each_caller_has_its_own_bounds);

fn push(key: &str, value: &str, keep: u32, lifetime_seconds: u32) -> StateCall {
    StateCall::Push { key: key.into(), value: value.into(), keep, lifetime_seconds }
}

async fn apply(state: &Arc<dyn State>, caller: &str, call: StateCall) -> Vec<String> {
    state.apply(caller, call).await.unwrap().into_iter().map(|value| String::from_utf8(value).unwrap()).collect()
}

async fn get(state: &Arc<dyn State>, caller: &str, key: &str) -> Vec<String> {
    apply(state, caller, StateCall::Get(key.into())).await
}

async fn operations_are_ordered_atomic_and_lasting(place: &Place) {
    let open = || place.open().state(StateBounds::default());
    let state = open();
    assert_eq!(place.home.path().read_dir().unwrap().count(), 0);
    (0..500).for_each(|number| drop(state.apply("", push("key", &number.to_string(), 3, 600))));
    drop(state);

    let states = [open(), open()];
    let [one, other] = &states;
    assert_eq!(apply(one, "", push("key", "last", 2, 600)).await, ["497", "498", "499"]);
    assert_eq!(apply(other, "", StateCall::Take("key".into())).await, ["499", "last"]);
    assert!(get(one, "", "key").await.is_empty());

    for round in 0..10 {
        let callers = ["ana", "bo", "bo", "ana"].into_iter().zip([one, one, other, other]);
        join_all(callers.map(|(caller, state)| apply(state, caller, push("turns", "x", 99, 600)))).await;
        apply(one, "", push("token", "x", 1, 600)).await;
        let taken = join_all(states.iter().map(|state| apply(state, "", StateCall::Take("token".into())))).await;
        assert_eq!((taken.concat().len(), get(other, "ana", "turns").await.len()), (1, 2 * round + 2));
    }

    let text = awkward_text();
    apply(one, &text, push(&text, &text, 1, 600)).await;
    assert_eq!(get(other, &text, &text).await, std::slice::from_ref(&text));
    assert_eq!(one.erase(Arc::new(move |caller, name| caller == "bo" || name == text)).await, Ok(2));
    assert_eq!([get(other, "bo", "turns").await.len(), get(other, "ana", "turns").await.len()], [0, 20]);
}

async fn keys_expire_and_each_caller_has_its_own_bounds(place: &Place) {
    let state = &place.open().state(StateBounds { keys: 2, bytes: 20 });
    apply(state, "cy", push("brief", "a", 9, 1)).await;
    apply(state, "ana", push("a", "hers", 9, 60)).await;
    for key in ["a", "b", "c"] {
        assert!(apply(state, "bo", push(key, "his", 9, 600)).await.is_empty());
    }
    assert!(get(state, "bo", "a").await.is_empty());
    assert_eq!(get(state, "bo", "b").await, ["his"]);

    apply(state, "bo", push("c", "nineteen bytes long", 9, 60)).await;
    assert!(get(state, "bo", "b").await.is_empty());
    assert_eq!(get(state, "bo", "c").await, ["nineteen bytes long"]);
    assert!(state.apply("bo", push("d", &"x".repeat(20), 9, 600)).await.unwrap_err().contains("20 bytes"));
    assert_eq!(get(state, "ana", "a").await, ["hers"]);

    let names = Vec::from_iter((0..50).map(|number| number.to_string()));
    join_all(names.iter().map(|name| apply(state, "bo", push(name, "x", 1, 600)))).await;
    assert_eq!([get(state, "bo", "48").await, get(state, "bo", "49").await], [["x"], ["x"]]);

    tokio::time::sleep(Duration::from_millis(2100)).await;
    assert_eq!(state.erase(Arc::new(|_, _| true)).await, Ok(3), "only ana's key and two of bo's are stored");
    assert!(get(state, "cy", "brief").await.is_empty());
}
