//! What is particular to Envoy. The suites `conformance` and `proxying` hold it to the rest.
//!
//! Each Envoy first compiles the whole module, so each test puts one to several uses.

#![cfg(test)]

mod http2;
mod stage;
mod wire;

use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use safety_stack_host_tests::envoy::{EnvoyProcess, LISTENER, MANAGER, PLUGIN, add, at, put};
use serde_json::{Value, json};
use stage::{CHAT, Stage, address, answer, chat, eventually, statistic};
use tokio::runtime::Runtime;
use wire::{Wire, assert_serves};

#[test]
#[ignore = "needs `cargo xtask dist`"]
fn the_shipped_configuration_guards_whatever_the_framing() {
    let (stage, runtime) = (Stage::start(), Runtime::new().unwrap());
    let config = "offline = true\nproxy = {timeout_ms = 3000, pass_routes = ['POST /v1/files']}\n\
                  policy.patterns = [{id = 'codes', pattern = 'launch codes', action = 'block'}]";
    let add_variants = |config: &mut Value| {
        let mut listener = at(config, LISTENER)?.clone();
        put(&mut listener, "per_connection_buffer_limit_bytes", 100_000)?;
        let manager = at(&mut listener, MANAGER)?;
        put(at(manager, "/route_config/virtual_hosts/0")?, "request_body_buffer_limit", Value::Null)?;
        put(manager, "upgrade_configs", json!([{"upgrade_type": "websocket"}]))?;
        add(config, "listeners", "altered", listener)?;
        http2::set_up(&runtime, config)
    };
    let envoy = EnvoyProcess::as_shipped(&stage.deployment(config), add_variants).unwrap();
    let [shipped, altered, http2] = ["guarded", "altered", "http2"].map(|listener| address(&envoy, listener));

    let mut tunnel = Wire::open(&altered, "GET /v1/models", "connection: upgrade\r\nupgrade: websocket");
    tunnel.until(|heard| heard.contains("403 Forbidden") && heard.contains("upgraded"));
    nothing_goes_on_before_the_verdict(&stage, &envoy, &shipped);
    every_answer_comes_to_an_end(&stage, &envoy, &shipped);
    what_passes_envoys_buffer_limit_is_refused(&envoy, &altered);
    runtime.block_on(http2::trailers_end_a_body_and_are_dropped(&http2));
}

fn nothing_goes_on_before_the_verdict(stage: &Stage, envoy: &EnvoyProcess, address: &str) {
    let post = format!("POST {CHAT}");
    // Not even the headers of a slow request go on. Its last frame is empty.
    let mut slow = Wire::open(address, &post, "transfer-encoding: chunked\r\nexpect: 100-continue");
    slow.until(|heard| heard.contains("100 Continue"));
    for piece in chat("echo", "Mail ana@example.com").split_inclusive('@') {
        slow.send(&format!("{:x}\r\n{piece}\r\n", piece.len()));
        std::thread::sleep(Duration::from_millis(100));
    }
    Wire::open(address, &post, "content-length: 16777217").until(|heard| heard.contains("input_too_large"));
    assert_eq!(statistic(envoy, "cluster.upstream.upstream_cx_total"), 0);
    slow.send("0\r\n\r\n");
    let restored = answer("Mail ana@example.com");
    slow.ends_with_all(&["decision: modify", &format!("content-length: {}\r\n", restored.len()), &restored]);

    for (name, count) in [("decisions.modify", 1), ("decisions.block", 1), ("tunnels_refused", 1), ("rejected", 0)] {
        assert_eq!(statistic(envoy, &format!("wasmcustom.safety_stack.{name}")), count, "{name}");
    }
    let dump = envoy.admin("/config_dump").unwrap();
    assert!(dump.contains("SAFETY_STACK_API_KEY") && !dump.contains(&stage.server.keys[0]));
}

fn every_answer_comes_to_an_end(stage: &Stage, envoy: &EnvoyProcess, address: &str) {
    let ask = |model| Wire::post(address, CHAT, &chat(model, "Hello"));
    let (silent, pausing) = (ask("silent"), ask("pausing"));
    ask("empty").ends_with_all(&["502 Bad Gateway", "upstream_error"]);
    ask("breaking").ends_with_all(&["200 OK", "ferry"]);
    stage.assert_recorded("The upstream failed");
    let stopped = ask("misbehaving").ends_with_all(&["ferry", "content_policy_violation"]);
    assert!(stopped.ends_with("\r\n0\r\n\r\n") && !stopped.contains("launch") && !stopped.contains("afterthought"));
    silent.ends_with_all(&["502 Bad Gateway", "`proxy.timeout_ms`"]);
    pausing.ends_with_all(&["200 OK", "ferry", "`proxy.timeout_ms`"]);

    let download = Wire::post(address, "/v1/files", &chat("download", "")).ends_with_all(&["200 OK"]);
    let chunks = download.split_once("\r\n\r\n").unwrap().1.split("\r\n").skip(1).step_by(2);
    assert!(String::from_iter(chunks) == String::from_iter((0..=255).map(|it| format!("{it:03}").repeat(10_000))));
    eventually("every upstream call to end", || statistic(envoy, "cluster.upstream.upstream_rq_active") == 0);
}

fn what_passes_envoys_buffer_limit_is_refused(envoy: &EnvoyProcess, address: &str) {
    let forwarded = statistic(envoy, "cluster.upstream.upstream_rq_total");
    // The second passes it only once it has been masked, which is within the filter's own call.
    let sized = |length: usize| chat("echo", "Mail a@ex.com, a@ex.com or bo@ex.io") + &" ".repeat(length);
    for length in [100_001, 100_000] {
        Wire::post(address, CHAT, &sized(length - sized(0).len())).ends_with_all(&["413 Payload Too Large"]);
    }
    assert_eq!(statistic(envoy, "cluster.upstream.upstream_rq_total"), forwarded);
    let long = Wire::post(address, CHAT, &chat("long", "Hello")).ends_with_all(&["500 Internal Server Error"]);
    assert!(!long.contains("ferry"));
    assert_serves(address);
    assert!(!envoy.program.output().contains("panicked"));
}

#[test]
#[ignore = "needs `cargo xtask dist`"]
fn filters_that_share_a_vm_are_refused_or_await_their_models() {
    let stage = Stage::start();
    let config =
        "guardian = {url = 'MODELS', timeout_ms = 50000}\ntier1 = {api_key_env = 'TIER1_KEY', timeout_ms = 50000}";
    let extras = ["", "", "", "", "proxy.upstream = 'MODELS'", "proxy.anthropic_upstream = 'MODELS'"];
    let mut deployments = extras.map(|extra| stage.deployment(&format!("{config}\n{extra}")));
    deployments.iter_mut().for_each(|it| it.variables.extend([("TIER1_KEY".into(), "the-models-key".into())]));
    let spoil = |number, configuration: &mut Value| match number {
        1 => configuration["clusters"]["server"] = "misspelt".into(),
        2 => configuration["clusters"]["guardian"] = Value::Null,
        3 => configuration["api_key"] = "a-key".into(),
        _ => {}
    };
    let envoy = EnvoyProcess::with_listeners(&deployments, spoil).unwrap();
    let causes = ["`clusters.guardian`", "unknown field `api_key`", "`proxy.upstream`", "`proxy.anthropic_upstream`"];
    for (cause, outcome) in causes.iter().zip(&envoy.outcomes(extras.len()).unwrap()[2..]) {
        assert!(outcome.as_ref().is_err_and(|refusal| refusal.contains(cause)), "{cause}: {outcome:?}");
    }
    Wire::post(&address(&envoy, "deployment1"), CHAT, &chat("echo", "Hello"))
        .ends_with_all(&["503 Service Unavailable"]);
    eventually("the cause to be logged", || envoy.program.output().contains("Envoy has no cluster named `misspelt`"));

    let address = &address(&envoy, "deployment0");
    Wire::post(address, CHAT, &chat("echo", "What a busy day")).ends_with_all(&["200 OK"]);
    let calls = stage.mocks.busy_calls.lock().unwrap().clone();
    assert!(calls[1].0 - calls[0].0 > Duration::from_millis(950) && calls[1].1 == "Bearer the-models-key");

    // Window after window is released, with nothing from the upstream in between.
    Wire::post(address, CHAT, &chat("pausing", "Hello")).until(|heard| heard.matches("ferry").count() >= 3);
    stage.assert_recorded("The client left");

    // The client leaves during a call, and Envoy then removes the filter.
    stage.mocks.is_stalled.store(true, SeqCst);
    let records = stage.server.verified_records().unwrap().len();
    let leaving = Wire::post(address, CHAT, &chat("pausing", "Hello again"));
    eventually("a model's call", || stage.mocks.stalled_calls.load(SeqCst) > 0);
    drop(leaving);
    envoy.remove_listeners().unwrap();
    let listeners = |state| statistic(&envoy, &format!("listener_manager.total_listeners_{state}"));
    eventually("the listener to go", || listeners("active") + listeners("draining") == 1);
    stage.mocks.is_stalled.store(false, SeqCst);
    eventually("both records", || stage.server.verified_records().unwrap().len() == records + 2);
}

#[test]
#[ignore = "needs `cargo xtask dist`"]
fn a_prefix_does_not_lift_the_production_locks() {
    let stage = Stage::start();
    let mut deployment = stage.deployment("offline = true");
    let bundle = ("SAFETY_STACK_BUNDLE".into(), String::from_utf8(deployment.bundle.clone()).unwrap());
    let own = deployment.variables.clone().into_iter().chain([bundle]);
    deployment.variables.extend(own.map(|(name, value)| (format!("TEAM_{name}"), value)));
    deployment.variables.insert("SAFETY_STACK_ENV".into(), "production".into());
    let started = EnvoyProcess::as_shipped(&deployment, |config| {
        let plugin = at(at(at(config, LISTENER)?, MANAGER)?, PLUGIN)?;
        let configuration = json!({"clusters": {"server": "safety_stack"}, "variable_prefix": "TEAM_"});
        put(at(plugin, "/configuration")?, "value", configuration.to_string())?;
        let names = json!(Vec::from_iter(deployment.variables.keys()));
        put(at(plugin, "/vm_config/environment_variables")?, "host_env_keys", names)
    });
    let refusal = started.err().unwrap().to_string();
    assert!(refusal.contains("safety-stack cannot start") && refusal.contains("offline"), "{refusal}");
}

#[test]
#[ignore = "needs `cargo xtask dist`"]
fn a_vm_that_runs_out_of_memory_refuses_and_reloads() {
    let stage = Stage::start();
    let config =
        "guardian = {url = 'MODELS', timeout_ms = 170000}\npdp_enforcement = false\nlimits.request_bytes = 80000000";
    let envoy = EnvoyProcess::as_shipped(&stage.deployment(config), |_| Ok(())).unwrap();
    let address = &address(&envoy, "guarded");
    let of_tiny_values =
        |count| chat("echo", "When is the ferry?").replacen('{', &format!("{{\"extra\":[{}0],", "0,".repeat(count)), 1);

    stage.mocks.is_stalled.store(true, SeqCst);
    let bystander = Wire::post(address, CHAT, &of_tiny_values(0));
    eventually("a model's call", || stage.mocks.stalled_calls.load(SeqCst) == 1);
    Wire::post(address, CHAT, &of_tiny_values(35_000_000)).ends_with_all(&["503 Service Unavailable"]);
    assert!(envoy.program.output().contains("safety-stack ran out of memory"));
    bystander.ends_with_all(&["503 Service Unavailable"]);
    assert_eq!(statistic(&envoy, "cluster.upstream.upstream_cx_total"), 0);

    let is_back = || Wire::post(address, CHAT, &chat("echo", "Hello")).ends_with_all(&[]).contains("200 OK");
    eventually("the VM to reload", is_back);
    assert_eq!(statistic(&envoy, "wasm.safety_stack.vm_reload_success"), 1);

    // Within the default limit, a crowd of such requests is turned away instead.
    let (largest, mut crowd) = (of_tiny_values(8_300_000), Vec::new());
    let shed = || statistic(&envoy, "wasmcustom.safety_stack.shed");
    while shed() == 0 {
        crowd.push(Wire::post(address, CHAT, &largest));
        eventually("its turn", || stage.mocks.stalled_calls.load(SeqCst) + shed() as usize > crowd.len());
    }
    crowd.pop().unwrap().ends_with_all(&["503 Service Unavailable", "retry-after: 1"]);
    assert_serves(address);
    assert_eq!(statistic(&envoy, "wasm.safety_stack.vm_reload_success"), 1);
}
