//! What a browser sends on behalf of a page, to a server with no keys.

use reqwest::Method;
use serde_json::json;

use crate::probes::ADJUDICATE;
use crate::support::{Call, Server};

const JSON: (&str, &str) = ("content-type", "application/json");
const FORM: (&str, &str) = ("content-type", "application/x-www-form-urlencoded");
const FIREFOX: (&str, &str) = ("user-agent", "Mozilla/5.0 (X11; Linux x86_64; rv:60.0) Gecko/20100101 Firefox/60.0");

async fn status(server: &Server, path: &str, headers: &[(&str, &str)]) -> u16 {
    let request = server.request(Method::POST, path).body(json!({"message": "Hello"}).to_string());
    headers.iter().fold(request, |request, (name, value)| request.header(*name, *value)).reply().await.status
}

#[tokio::test]
async fn another_site_s_page_cannot_drive_it() {
    let server = Server::offline("");
    let cases: [(&[_], _); 10] = [
        (&[JSON, ("origin", "https://site.example")], 403),
        (&[JSON, ("origin", "null")], 403),
        (&[JSON, ("origin", "http://127.0.0.1:1")], 403),
        (&[JSON, ("sec-fetch-site", "cross-site")], 403),
        (&[JSON, ("sec-fetch-site", "same-site")], 403),
        (&[JSON, ("host", "site.example"), ("origin", "http://site.example"), ("sec-fetch-site", "same-origin")], 403),
        (&[JSON, ("host", "127.0.0.1.site.example")], 403),
        (&[("content-type", "Text/Plain;charset=UTF-8")], 415),
        (&[FORM, FIREFOX], 415),
        (&[FIREFOX], 415),
    ];
    for path in [ADJUDICATE, "/api/v1/reload", "/v1/chat/completions"] {
        for (headers, expected) in cases {
            assert_eq!(status(&server, path, headers).await, expected, "{path} {headers:?}");
        }
    }
    server.get("/metrics").header("host", "site.example").reply().await.fails(403, "cross_site_request");
    let preflight = server.request(Method::OPTIONS, ADJUDICATE).header("origin", "https://site.example").reply().await;
    assert!(!preflight.fails(405, "method_not_allowed").headers.contains_key("access-control-allow-origin"));
    assert!(server.user.recorded_ids().is_empty());
}

#[tokio::test]
async fn programs_and_its_own_pages_can() {
    let server = Server::offline("");
    let cases: [&[_]; 6] = [
        &[],
        &[FORM, ("user-agent", "curl/8.5.0")],
        &[JSON, ("host", "LocalHost:8080")],
        &[JSON, ("host", "[::1]:8080")],
        &[JSON, ("sec-fetch-mode", "cors"), ("user-agent", "node")],
        &[JSON, FIREFOX, ("origin", &server.url), ("sec-fetch-site", "same-origin")],
    ];
    for headers in cases {
        assert_eq!(status(&server, ADJUDICATE, headers).await, 200, "{headers:?}");
    }

    let key = server.create_key(&[]).await;
    let behind_a_proxy = [JSON, ("host", "safety.example"), ("x-api-key", &key.secret)];
    assert_eq!(status(&server, ADJUDICATE, &behind_a_proxy).await, 200);
}
