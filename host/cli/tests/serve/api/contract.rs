//! Holds replies to the OpenAPI document.

use reqwest::Method;
use serde_json::{Value, json};

use super::{Client, text};
use crate::support::{Call, Reply, Server};

/// Asserts that the document describes this reply, with each of its members.
pub fn check(document: &Value, method: &Method, path: &str, reply: &Reply) {
    let steps: Vec<_> = path.split('?').next().unwrap().split('/').collect();
    let fits = |template: &str| {
        template.split('/').count() == steps.len()
            && template.split('/').zip(&steps).all(|(step, given)| step == *given || step.starts_with('{'))
    };
    let paths = document["paths"].as_object().unwrap();
    let (_, item) =
        paths.iter().find(|(template, _)| fits(template)).unwrap_or_else(|| panic!("{path} is not described"));
    let responses = &item[method.as_str().to_lowercase()]["responses"];
    let response =
        responses.get(reply.status.to_string()).or_else(|| (reply.status >= 400).then(|| &responses["default"]));
    let media_type = reply.header("content-type").split(';').next().unwrap();
    let schema = response.and_then(|response| response["content"][media_type].get("schema"));
    let schema = schema.unwrap_or_else(|| panic!("{path} gave what is not described: {reply:?}"));

    let body = if media_type == "application/json" { reply.json() } else { reply.text.clone().into() };
    let closed = json!({"allOf": [schema], "unevaluatedProperties": false, "components": document["components"]});
    let (mut compiler, mut schemas) = (boon::Compiler::new(), boon::Schemas::new());
    compiler.add_resource("urn:reply", closed).unwrap();
    let compiled = compiler.compile("urn:reply", &mut schemas).unwrap();
    schemas.validate(&body, compiled).unwrap_or_else(|error| panic!("{path}: {error:#}\n{body}"));
}

fn references(value: &Value) -> Vec<&str> {
    match value {
        Value::Object(members) => {
            members.get("$ref").map(text).into_iter().chain(members.values().flat_map(references)).collect()
        }
        Value::Array(items) => items.iter().flat_map(references).collect(),
        _ => Vec::new(),
    }
}

#[tokio::test]
async fn the_document_is_whole_and_says_truly_which_routes_need_a_key() {
    let server = Server::offline("");
    let operator = Client::with_new_key(&server, &["--scope", "*"]).await;
    let (stranger, document) = (Client::keyless(&server).await, &operator.document);
    for reference in references(document) {
        assert!(document.pointer(reference.trim_start_matches('#')).is_some(), "{reference}");
    }
    let mut ids = std::collections::BTreeSet::new();
    for (path, item) in document["paths"].as_object().unwrap() {
        for (method, operation) in item.as_object().unwrap() {
            assert!(ids.insert(text(&operation["operationId"])) && operation["summary"].is_string(), "{path}");
            if operation["tags"] != json!(["proxy"]) && path != "/openapi.json" {
                let reply = stranger.send(method.to_uppercase().parse().unwrap(), path, |request| request).await;
                reply.has_status(if operation["security"] == json!([{}]) { 200 } else { 401 });
            }
        }
    }
    assert_eq!(ids.iter().filter(|id| id.starts_with("proxy_")).count(), 6);
    operator.get("/metrics").await.has_status(200);
    operator.post("/api/v1/reload", "").await.has_status(200);
}

#[tokio::test]
async fn a_route_refuses_a_key_without_the_scope_that_it_names() {
    let server = Server::offline("");
    let client = Client::with_new_key(&server, &["--scope", "proxy"]).await;
    let mut refused = 0;
    for (path, item) in client.document["paths"].as_object().unwrap() {
        for (method, operation) in item.as_object().unwrap() {
            let description = operation["description"].as_str().unwrap_or_default();
            if operation["tags"] != json!(["proxy"]) && description.to_lowercase().contains("needs") {
                let reply = client.send(method.to_uppercase().parse().unwrap(), path, |request| request).await;
                let scope = reply.fails(403, "insufficient_scope").json()["details"]["required"].clone();
                assert!(description.contains(text(&scope)), "{path}");
                refused += 1;
            }
        }
    }
    assert!(refused >= 18, "only {refused} routes name a scope");
}

#[tokio::test]
async fn an_unknown_route_of_the_apis_is_not_found_and_is_not_the_proxy_s() {
    let server = Server::offline("");
    let key = server.create_key(&[]).await;
    for request in [
        server.get("/api/v1/uvc/ambassador"),
        server.get("/api/v1/reviews/1/outcome"),
        server.get("/api/safety/multi-scale/attestation"),
        server.post("/api/v1/pdp/adjudicate/", &json!({"message": "Hello"})),
    ] {
        request.header("x-api-key", &key.secret).reply().await.fails(404, "not_found");
    }
}
