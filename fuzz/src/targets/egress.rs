//! Two URLs, a header and a body to send, and the response.

use http::{HeaderName, HeaderValue, Uri};
use safety_stack_engine::{Engine, FetchRequest, Fetched, Inbound, Input, Outbound};

use crate::fixtures::literals;
use crate::host::{FORBIDDEN, Script, engine, is_forbidden};
use crate::input::{join, parts};

thread_local! {
    static ENGINE: Engine = engine(
        "[egress]
        enabled = true
        allow = ['example.com', '*.example.com', 'example.org']
        rules = [{ host = 'example.org', paths = ['/docs'] }]",
    );
}

pub fn seeds() -> Vec<Vec<u8>> {
    let texts = [literals("engine/core/src/egress/tests"), vec![FORBIDDEN.into()]].concat();
    let seeds = texts.iter().filter(|text| text.len() > 7).map(|text| match text.contains("://") {
        true => join(&["https://example.com/?page=1", text, "accept", "a", "", "text/plain; charset=latin1", "Hello"]),
        false => join(&["", "http://example.org/docs/a/../b%2Dc?d=e", "accept", "a", text, "text/html", text]),
    });
    seeds.collect()
}

pub fn check(input: &[u8]) {
    let [earlier, url, name, value, body, media_type, response] = parts(input);
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    let headers = vec![("content-type".into(), text(media_type))];
    let mut script =
        Script { inbound: Some(Inbound { status: 200, headers, body: response.into() }), ..Script::default() };
    fetch(&mut script, FetchRequest::get(text(earlier)));
    let headers = vec![(text(name), text(value))];
    let request = FetchRequest { method: "POST".into(), url: text(url), headers, body: body.into(), session_id: None };
    let Some(sent) = fetch(&mut script, request) else { return };

    // Another parser finds the same host and path, and what is sent is its own normal form.
    let url =
        format!("{}://{}{}", if sent.tls_name.is_some() { "https" } else { "http" }, sent.headers[0].1, sent.target);
    let uri: Uri = url.parse().unwrap();
    let (host, path) = (uri.host().unwrap(), format!("{}/", uri.path()));
    assert!(
        format!(".{host}").ends_with(".example.com") || host == "example.org" && path.starts_with("/docs/"),
        "{url}"
    );
    assert!(!path.contains("/../") && !is_forbidden(&url) && !is_forbidden(&sent.body), "{url}");
    for (name, value) in &sent.headers {
        assert!(HeaderName::try_from(name).is_ok() && HeaderValue::try_from(value).is_ok() && !is_forbidden(value));
    }
    let again = fetch(&mut Script::default(), FetchRequest::get(url));
    assert!(again.is_none_or(|again| (again.target, again.address) == (sent.target, sent.address)));
}

fn fetch(script: &mut Script, request: FetchRequest) -> Option<Outbound> {
    let json = ENGINE.with(|engine| script.run(engine, Input::Fetch(request))).json;
    let fetched: Fetched = serde_json::from_slice(&json).unwrap();
    assert!(fetched.response.is_none() == fetched.decision.stops() && !is_forbidden(json), "{fetched:?}");
    script.sent.take()
}
