//! Starting, over HTTP and TLS, and refusing to.

use std::fs;

use reqwest::Certificate;

use crate::support::{Call, Key, Run, Server, User, client, eventually};

#[test]
fn a_mistake_in_the_server_table_is_named() {
    let user = User::new();
    for (table, complaint) in [
        ("max_request = 5", "unknown field `max_request`"),
        ("max_requests = 0", "`server.max_requests`"),
        ("body_timeout_seconds = 'long'", "`server.body_timeout_seconds`"),
        ("listen = '8080'", "HOST:PORT"),
        ("tls = {certificate = 'c.pem'}", "missing field `key`"),
        ("listen = '127.0.0.1:0'\ntls = {certificate = 'c.pem', key = 'k.pem'}", "c.pem for TLS"),
    ] {
        user.write("wrong.toml", &format!("[server]\n{table}"));
        user.command(&["serve", "--offline", "--config", "wrong.toml"]).exits(2).complains(complaint);
    }
}

#[test]
fn an_address_other_than_loopback_needs_a_key_that_works() {
    let user = User::new();
    // Were the check missing, the absent constitution would still stop it before it binds.
    let serve = |address| user.command(&["serve", "--offline", "--constitution", "absent.yaml", "--listen", address]);
    for address in ["0.0.0.0:0", "[::]:0", "192.0.2.1:0"] {
        serve(address).exits(2).complains("keys create");
    }
    let key = Key::create(&user, &[]);
    serve("0.0.0.0:0").exits(2).complains("absent.yaml");
    user.command(&["keys", "revoke", &key.id]).exits(0);
    serve("0.0.0.0:0").exits(2).complains("keys create");
}

#[test]
fn a_port_in_use_and_the_production_locks_stop_it() {
    let server = Server::offline("");
    let serve = || server.user.command(&["serve", "--offline", "--listen", &server.address().to_string()]);
    serve().exits(2).complains("cannot listen on 127.0.0.1");
    serve().env("SAFETY_STACK_ENV", "production").exits(2).complains("cannot be turned off in production");
}

#[tokio::test]
async fn tls_serves_and_takes_up_a_renewed_certificate() {
    let user = User::new();
    let folder = user.home.path().to_owned();
    let issue = || {
        let made = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
        fs::write(folder.join("c.pem"), format!("\u{feff}{}", pem("CERTIFICATE", made.cert.der()))).unwrap();
        fs::write(folder.join("k.pem"), pem("PRIVATE KEY", made.signing_key.serialized_der())).unwrap();
        client().tls_certs_only([Certificate::from_der(made.cert.der()).unwrap()]).build().unwrap()
    };
    let first = issue();
    let mut server = Server::start(user, "server.tls = {certificate = 'c.pem', key = 'k.pem'}", &["--offline"]);
    assert!(server.url.starts_with("https://"));
    server.client = first;
    assert_eq!(server.verdict("Hello").await, "allow");
    assert!(server.client.get(format!("http://{}/health", server.address())).send().await.is_err());

    let old_key = fs::read(folder.join("k.pem")).unwrap();
    server.client = issue();
    eventually("the new certificate", async || server.get("/health").send().await.is_ok()).await;
    fs::write(folder.join("k.pem"), old_key).unwrap();
    server.wait_for_log("it is not the key of c.pem").await;
    server.get("/health").reply().await.has_status(200);
    server.stop().await;
}

fn pem(label: &str, der: &[u8]) -> String {
    use base64::prelude::{BASE64_STANDARD, Engine};
    format!("-----BEGIN {label}-----\r\n{}\r\n-----END {label}-----\r\n", BASE64_STANDARD.encode(der))
}
