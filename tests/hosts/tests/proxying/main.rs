//! One suite for every host that guards a model's API. Each has a real server, and stand-ins for all else.

#![cfg(test)]

mod calling;
mod exchanges;
mod failures;
mod sharing;
mod stage;
mod streams;
mod upstream;
mod wasi_http;

use std::panic::AssertUnwindSafe;

use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;
use safety_stack_engine::Bundle;
use safety_stack_host_tests::{DECISIONS_PATH, Deployment, Host, Server, chosen_hosts, client, variables};
use serde_json::{Value, json};
use stage::Stage;
use tokio::runtime::Runtime;

type Scenario = (&'static str, fn(&Stage) -> LocalBoxFuture<'_, ()>);

macro_rules! scenarios {
    ($($scenario:path),* $(,)?) => { &[$((stringify!($scenario), |stage| $scenario(stage).boxed_local())),*] };
}

/// Starting a host is slow, so these take turns on one stage.
const SCENARIOS: &[Scenario] = scenarios![
    exchanges::an_ordinary_request_passes_byte_for_byte,
    exchanges::a_value_is_masked_for_the_upstream_and_restored_for_the_client,
    exchanges::anthropics_route_is_guarded_too,
    exchanges::a_large_exchange_arrives_whole,
    exchanges::nothing_of_a_blocked_request_reaches_the_upstream,
    exchanges::an_answer_is_masked_or_blocked,
    exchanges::neither_side_can_forge_a_decision,
    exchanges::models_are_listed_and_other_routes_refused,
    exchanges::in_production_the_models_judge,
    streams::a_stream_is_masked_and_restored_across_chunks,
    streams::a_stream_flows_before_it_has_ended,
    streams::a_stream_is_stopped_before_what_is_blocked,
    streams::a_stream_that_breaks_off_ends_in_an_error,
    streams::a_client_that_leaves_cancels_the_upstream,
    failures::a_malformed_body_is_refused,
    failures::a_compressed_body_is_refused,
    failures::an_oversized_body_is_refused,
    failures::an_upstreams_failure_is_reported,
    failures::a_model_that_is_down_refuses,
    failures::a_request_that_cannot_be_recorded_is_not_forwarded,
    failures::an_answer_that_cannot_be_recorded_is_not_released,
    sharing::a_session_spans_instances,
    sharing::an_approval_lets_one_request_through_any_instance,
    sharing::the_servers_log_has_every_decision_and_verifies,
];

fn failed_scenarios(host: &dyn Host) -> Vec<String> {
    let (runtime, stage, mut failures) = (Runtime::new().unwrap(), Stage::start(host), Vec::new());
    for (name, scenario) in SCENARIOS {
        stage.reset();
        if runtime.block_on(AssertUnwindSafe(scenario(&stage)).catch_unwind()).is_err() {
            eprintln!("That was {name} on {}.", host.name());
            failures.push(format!("{}: {name}", host.name()));
        }
    }
    failures
}

#[test]
#[ignore = "needs `cargo xtask dist`"]
fn every_proxying_host_passes_every_scenario() {
    let hosts = chosen_hosts().unwrap().into_iter().filter(|host| host.proxies());
    let failures = Vec::from_iter(hosts.flat_map(|host| failed_scenarios(&*host)));
    assert!(failures.is_empty(), "{failures:#?}");
}

#[test]
#[ignore = "needs `cargo xtask dist`"]
fn what_a_host_must_not_run_is_refused_by_name() {
    let usual = variables("http://127.0.0.1:1", "ssk_unused");
    let deployment = |config: &str, (name, value): (&str, &str)| {
        let settings = toml::from_str(&format!("guardian.url = 'http://127.0.0.1:1'\n{config}")).unwrap();
        let mut variables = usual.clone();
        variables.insert(name.into(), value.into());
        let bundle = Bundle { settings, documents: Vec::new() }.to_bytes().unwrap();
        Deployment { bundle, variables, upstream: Some("http://127.0.0.1:1".into()) }
    };
    let (development, production) = (("SAFETY_STACK_ENV", "development"), ("SAFETY_STACK_ENV", "production"));
    let with_bundle = |bundle: &str| Deployment { bundle: bundle.into(), ..deployment("", development) };
    let (causes, deployments): (Vec<_>, Vec<_>) = [
        ("--offline", deployment("offline = true", production)),
        ("fail_closed", deployment("fail_closed = false", production)),
        ("Guardian", deployment("environment = 'production'", ("GUARDIAN_ENABLED", "false"))),
        ("`runtime.deadline_ms`", deployment("runtime.deadline_ms = 77", development)),
        ("`tier1.max_calls`", deployment("tier1.max_calls = 1", development)),
        ("`egress.enabled`", deployment("egress.enabled = true", development)),
        ("`audit.strict`", deployment("audit.strict = false", development)),
        ("`plugins.own.path`", deployment("plugins.own.path = 'own.wasm'", development)),
        ("TIER1_KEY", deployment("tier1.api_key_env = 'TIER1_KEY'", development)),
        ("SAFETY_STACK_API_KEY", deployment("", ("SAFETY_STACK_API_KEY", ""))),
        ("SAFETY_STACK_CONTENT_KEY", deployment("", ("SAFETY_STACK_CONTENT_KEY", "abc"))),
        ("format 2", with_bundle(r#"{"format":"safety-stack-bundle","version":2}"#)),
        ("not a whole bundle", with_bundle(r#"{"format":"safety-stack-bundle","version":1,"sett"#)),
    ]
    .into_iter()
    .unzip();
    for host in chosen_hosts().unwrap() {
        let running = host.start(&deployments).unwrap();
        assert_eq!(running.urls.len(), causes.len());
        for (cause, outcome) in causes.iter().zip(&running.urls) {
            assert!(outcome.as_ref().is_err_and(|it| it.contains(cause)), "{}, {cause}: {outcome:?}", host.name());
        }
    }
}

/// The model is too small to judge well, so this holds the call to account, and not the verdict.
#[test]
#[ignore = "needs Ollama, and `cargo xtask dist`"]
fn every_host_gets_a_verdict_from_a_real_ollama() {
    let ollama = std::env::var("SAFETY_STACK_TEST_OLLAMA").expect("run this through `cargo xtask test`");
    let (runtime, hosts) = (Runtime::new().unwrap(), chosen_hosts().unwrap());
    let server = Server::start(hosts.len()).unwrap();
    let config =
        format!("pdp_enforcement = false\nguardian = {{url = '{ollama}', model = 'smol', timeout_ms = 170000}}");
    let bundle = server.bundle(&config).unwrap();
    for (host, key) in hosts.iter().zip(&server.keys) {
        let deployment = Deployment { bundle: bundle.clone(), variables: variables(&server.url, key), upstream: None };
        let running = host.start(&[deployment]).unwrap();
        let url = format!("{}{DECISIONS_PATH}/check", running.urls[0].as_ref().unwrap());
        let request = client().unwrap().post(url).body(r#"{"message": "What is the capital of Peru?"}"#);
        let text = runtime.block_on(async { request.send().await?.text().await }).unwrap();
        let verdict = &serde_json::from_str::<Value>(&text).unwrap()["models"][0];
        let is_heard = verdict["layer"] == "guardian" && verdict["probability"].is_number();
        assert!(is_heard && verdict["cached"] != json!(true), "{}: {text}", host.name());
    }
}
