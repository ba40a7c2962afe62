use reqwest::Method;
use serde_json::{Value, json};

use super::{Client, each, text};
use crate::support::{Call, Server, User};

const TILL: &str = "meta: {id: till, title: The till, description: Guards the till.}
rules: [{id: no_wire, text: Refuse wires., detection_patterns: {keywords: [marzipan]}}]";

#[tokio::test]
async fn each_key_sees_the_rules_that_are_enforced_for_it() {
    let user = User::new();
    user.write("till.yaml", TILL);
    let server = Server::start(user, "profiles.shop.constitutions = ['till.yaml']", &["--offline"]);
    let plain = Client::with_new_key(&server, &[]).await;
    let shop = Client::with_new_key(&server, &["--profile", "shop"]).await;
    let merged = async |client: &Client| client.get("/api/v1/mcp/constitution").await.has_status(200).json();
    assert_eq!(each(&merged(&plain).await["constitutions"], "/id"), ["uef"]);
    let view = merged(&shop).await;
    assert_eq!(each(&view["constitutions"], "/id"), ["uef", "till"]);
    let content = text(&view["constitution"]["content"]);
    assert!(content.contains("# The till\n\nGuards the till.\n\n- **till.no_wire**: Refuse wires.\n"), "{content}");
    assert!(!view.to_string().contains("marzipan") && !view.to_string().contains("till.yaml"));
    assert_eq!(view["constitution"]["rule_count"], content.matches("\n- ").count());

    server.user.write("till.yaml", "broken: [");
    assert_eq!(plain.get("/api/v1/constitutions/TILL").await.has_status(200).json()["active"], false);
    plain.get("/api/v1/constitutions/nothing").await.fails(404, "not_found");
}

#[tokio::test]
async fn every_listed_name_can_be_read_and_used_in_a_request() {
    let server = Server::offline("");
    let client = Client::keyless(&server).await;
    let paths =
        each(&client.get("/api/v1/constitutions").await.json()["directories"][0]["constitutions"], "/relativePath");
    assert!(paths.len() > 1 && paths[0] == "Recommended/UEF.md");
    for path in &paths {
        let shown = server.get(&format!("/api/v1/constitutions/{}", text(path))).reply().await.has_status(200);
        assert_eq!(shown.json()["relativePath"], *path);
        let content =
            server.get(&format!("/api/v1/constitutions/{}/content", text(path))).reply().await.has_status(200);
        assert!(content.text.starts_with("# ") && content.header("content-type").starts_with("text/plain"));
    }
    let personas = each(&client.get("/api/v1/personas/list").await.json()["personas"], "/id");
    assert!(["ambassador", "anchor", "mediator"].iter().all(|id| personas.contains(&Value::from(*id))));
    let decision = client.adjudicate(json!({"message": "Hi", "constitutions": paths, "persona": personas[0]})).await;
    assert_eq!(decision["constitutions"].as_array().unwrap().len(), paths.len());
}

#[tokio::test]
async fn a_client_that_parses_only_json_gets_the_content_as_a_string() {
    let server = Server::offline("");
    let client = Client::keyless(&server).await;
    let content = async |accept: &str, agent: &str| {
        let path = "/api/v1/constitutions/uef/content";
        client.send(Method::GET, path, |request| request.header("accept", accept).header("user-agent", agent)).await
    };
    let plain = content("text/plain", "@creedspace/mcp-server/1.2.0").await.text;
    assert!(plain.starts_with("# Universal Ethical Floor"));
    assert_eq!(content("text/plain", "@creedspace/mcp-server/1.1.4").await.json(), plain);
    assert_eq!(content("application/json", "other").await.json(), plain);
}
