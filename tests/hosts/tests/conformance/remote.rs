//! Runs the cases on another host, over HTTP. Its models are scripted, and its server is real.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::{Result, anyhow};
use axum::body::{Body, Bytes};
use hyper::{Request, Response};
use reqwest::Client;
use safety_stack_embedded::check_support;
use safety_stack_engine::{Input, ModelOutcome, ReviewOutcome};
use safety_stack_host::AuditLog;
use safety_stack_host_tests::{DECISIONS_PATH, Deployment, Host, Mock, Server, client, json_response, variables};
use serde_json::Value;
use tokio::sync::Notify;

use crate::Outcome;
use crate::case::{Case, MODELS, unless_expected};
use crate::script::{ScriptedLog, ScriptedModels};

/// Why no host but wasmtime can run this case.
pub fn why_not(case: &Case) -> Option<String> {
    if let Err(refusal) = case.bundle(MODELS).to_bytes() {
        assert!(case.refused.as_ref().is_some_and(|part| refusal.0.contains(part)), "{}: {refusal}", case.name);
        return Some("it is refused already when its bundle is made".into());
    }
    let settings = case.bundle(MODELS).settings;
    if settings.plugins.keys().any(|name| name.starts_with("scripted")) {
        return Some("other hosts load no plugins but the shipped ones".into());
    }
    let tiers = [&settings.tier1, &settings.tier2, &settings.embeddings];
    if tiers.iter().filter_map(|tier| tier.url.as_ref()).any(|url| !url.starts_with(MODELS)) {
        return Some("its model is not on loopback".into());
    }
    check_support(&settings).err().map(|refusal| refusal.to_string())
}

pub fn run(host: &dyn Host, cases: &[&'static Case]) -> Vec<(&'static Case, Outcome)> {
    // A key's state and reviews are its own. Cached verdicts are apart anyway, since each case has its own URLs.
    let needs_key = |case: &Case| case.needs("state") || case.needs("reviews");
    let server = Server::start(1 + cases.iter().filter(|case| needs_key(case)).count()).unwrap();
    let scripts = cases.iter().map(|case| (case.number, Script::new(case))).collect();
    let stage = Arc::new(Stage { server, scripts, client: client().unwrap(), is_hanging: Notify::new() });
    let served = stage.clone();
    let mock = Mock::start(move |request| served.clone().respond_and_close(request)).unwrap();

    let (common_key, own_keys) = stage.server.keys.split_first().unwrap();
    let mut own_keys = own_keys.iter();
    let deployments = Vec::from_iter(cases.iter().map(|case| {
        let key = if needs_key(case) { own_keys.next().unwrap() } else { common_key };
        let mut variables = variables(&format!("{}/{}/server", mock.url, case.number), key);
        variables.extend(case.variables.clone());
        Deployment { bundle: case.bundle(&mock.url).to_bytes().unwrap(), variables, upstream: None }
    }));
    let running = host.start(&deployments).unwrap();
    assert_eq!(running.urls.len(), cases.len());

    // One case works at a time, so that short timeouts hold. Those that wait for one go first, and wait aside.
    let mut queue = Vec::from_iter(cases.iter().copied().zip(running.urls.clone()));
    queue.sort_by_key(|(case, _)| !case.has_reply("timeout"));
    let outcomes = tokio::runtime::Runtime::new().unwrap().block_on(async {
        let (mut outcomes, mut waiting) = (Vec::new(), Vec::new());
        for (case, url) in queue {
            let mut task = tokio::spawn(stage.clone().run(case, url, mock.url.clone()));
            tokio::select! {
                outcome = &mut task => outcomes.push((case, outcome.unwrap())),
                () = stage.is_hanging.notified() => waiting.push((case, task)),
            }
        }
        for (case, task) in waiting {
            outcomes.push((case, task.await.unwrap()));
        }
        outcomes
    });

    let records = stage.server.verified_records().unwrap();
    let is_lost =
        |decision: &Value| decision["hash"].is_string() && records.iter().all(|it| it["id"] != decision["id"]);
    let recorded = |decision: Option<Value>| match decision {
        Some(decision) if is_lost(&decision) => Err("its record is not in the server's log".into()),
        decision => Ok(decision),
    };
    outcomes.into_iter().map(|(case, outcome)| (case, outcome.and_then(recorded))).collect()
}

struct Script {
    models: ScriptedModels,
    log: ScriptedLog,
}

impl Script {
    fn new(case: &Case) -> Self {
        Self { models: ScriptedModels::new(case), log: ScriptedLog::new(case) }
    }
}

/// All that surrounds a host.
struct Stage {
    server: Server,
    scripts: HashMap<usize, Script>,
    client: Client,
    is_hanging: Notify,
}

impl Stage {
    /// Some clients would silently try again if a connection that they had kept were then closed.
    async fn respond_and_close(self: Arc<Self>, request: Request<Bytes>) -> Result<Response<Body>> {
        let mut response = self.respond(request).await?;
        response.headers_mut().insert("connection", "close".parse()?);
        Ok(response)
    }

    /// Answers `/NUMBER/LAYER/...` as that case's model, and stands before the server at `/NUMBER/server/...`.
    async fn respond(self: Arc<Self>, request: Request<Bytes>) -> Result<Response<Body>> {
        let path = request.uri().path().to_owned();
        let [_, number, service, rest] = path.splitn(4, '/').collect::<Vec<_>>()[..] else { panic!("{path}") };
        let (script, path) = (&self.scripts[&number.parse()?], format!("/{rest}"));
        if service == "server" {
            if path.ends_with("/append") && script.log.append("", request.body().to_vec()).await.is_err() {
                return json_response(503, "{}");
            }
            return self.server.pass_on(&path, request).await;
        }
        match script.models.answer(serde_json::from_value(service.into())?, &path, request.body()) {
            ModelOutcome::Response { status, body, .. } => json_response(status, body),
            ModelOutcome::Unreachable(cause) => Err(anyhow!(cause)),
            ModelOutcome::TimedOut => {
                self.is_hanging.notify_one();
                std::future::pending().await
            }
        }
    }

    async fn run(self: Arc<Self>, case: &Case, url: Result<String, String>, models: String) -> Outcome {
        let Some(url) = unless_expected(url, case.refused.as_deref())? else { return Ok(None) };
        let mut reviews = Vec::new();
        for request in &case.after {
            let decision = decide(&self.client, &url, "check", Input::Request(request.to_string().into())).await?;
            reviews.extend(decision["review_id"].as_str().map(String::from));
        }
        if let Some(outcome) = case.reviewed {
            let verb = if outcome == ReviewOutcome::Approved { "approve" } else { "reject" };
            let oldest = reviews.first().ok_or("no review is pending")?;
            let ruling = ["review", verb, oldest, "--reviewer", "tester", "--reason", "The case says so."];
            self.server.run(&ruling).map_err(|error| error.to_string())?;
        }
        let outcome = decide(&self.client, &url, if case.is_scan() { "scan" } else { "check" }, case.input()).await;
        // The log's fault reaches this host as the server's status.
        let rejected = if case.audit_error.is_some() { Some("status 503") } else { case.rejected.as_deref() };
        let Some(decision) = unless_expected(outcome, rejected)? else { return Ok(None) };

        let script = &self.scripts[&case.number];
        let checked = case.check(&decision).and(script.models.check(case)).and(script.log.check(case, &decision));
        checked.map_err(|problem| format!("{problem}\n{decision}"))?;
        Ok(serde_json::from_str(&decision.to_string().replace(&models, MODELS)).ok())
    }
}

/// Asks on the decisions route. The error is the body of any response but a decision.
pub async fn decide(client: &Client, url: &str, mode: &str, input: Input) -> Result<Value, String> {
    let (kind, body) = match input {
        Input::Text(text) => ("text/plain", text),
        Input::Request(request) => ("application/json", request),
        _ => panic!("only texts and requests can be sent"),
    };
    let request = client.post(format!("{url}{DECISIONS_PATH}/{mode}")).header("content-type", kind).body(body);
    let response = request.send().await.map_err(|error| format!("{error:?}"))?;
    let (status, body) = (response.status(), response.text().await.map_err(|error| format!("{error:?}"))?);
    serde_json::from_str(&body).ok().filter(|_| status == 200).ok_or(body)
}
