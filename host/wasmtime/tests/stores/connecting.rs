//! URLs, TLS, secrets and formats.

use std::net::TcpListener;

use safety_stack_host::{Database, Input, Settings, Stack, Storage};

use crate::log::leaves;
use crate::postgres_server::{PASSWORD, PostgresServer};
use crate::{Place, database};

/// Why its log cannot be opened.
fn failure(database: &Database) -> String {
    let home = tempfile::tempdir().unwrap();
    let cause = match Storage::locate(Some(home.path().into()), Some(database)) {
        Ok(storage) => storage.audit_log().err().map(|error| error.to_string()).unwrap_or_default(),
        Err(error) => error.to_string(),
    };
    assert!(!cause.contains(PASSWORD) && !cause.contains(&database.secret), "{cause}");
    cause
}

#[test]
fn a_mistake_is_named_and_the_password_is_not() {
    // It never answers.
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let host = listener.local_addr().unwrap();
    let url = format!("postgres://owner:{PASSWORD}@{host}/name");
    let cases = [
        (String::new(), "must look like"),
        (format!("mysql://owner:{PASSWORD}@{host}/name"), "must look like"),
        (format!("postgres://owner:a@{PASSWORD}@{host}/name"), "%40"),
        (format!("postgres://{host}/name?password=a@{PASSWORD}"), "%40"),
        (format!("postgres://{host}/name?password=a&{PASSWORD}=b"), "known options"),
        (format!("postgres://owner:{PASSWORD}/name"), "must look like"),
        (format!("{url}?sslmode={PASSWORD}"), "sslmode must be"),
        (format!("{url}?sslrootcert=missing.pem"), "cannot read sslrootcert"),
        ("postgres:///name".into(), "names no host"),
        (url.clone(), "/name: it did not answer within 5 s"),
    ];
    for (url, cause) in cases {
        let failure = failure(&database(&url, "one"));
        assert!(failure.contains(cause), "{url}: {failure}");
    }
    assert!(failure(&Database { secret: "short".into(), ..database(&url, "one") }).contains("at least 32"));
    assert!(failure(&database(&url, "../one")).contains("a replica's name"));
}

#[test]
fn tls_checks_the_servers_certificate() {
    let [own, other] = [(); 2].map(|()| rcgen::generate_simple_self_signed(["127.0.0.1".into()]).unwrap());
    let server = PostgresServer::create(tempfile::tempdir().unwrap()).unwrap().on_loopback().unwrap();
    let write = |name, label, der: &[u8]| {
        let base64 = base64::Engine::encode(&base64::prelude::BASE64_STANDARD, der);
        let lines = Vec::from_iter(base64.as_bytes().chunks(64).map(String::from_utf8_lossy)).join("\n");
        let path = server.write(name, format!("-----BEGIN {label}-----\n{lines}\n-----END {label}-----\n").as_bytes());
        path.unwrap().display().to_string()
    };
    let key = write("key.pem", "PRIVATE KEY", &own.signing_key.serialize_der());
    let (own, other) =
        (write("own.pem", "CERTIFICATE", own.cert.der()), write("other.pem", "CERTIFICATE", other.cert.der()));
    server.write("data/pg_hba.conf", b"local all all trust\nhostssl all all 127.0.0.1/32 scram-sha-256\n").unwrap();
    let mut server = server.with("ssl=on").with(&format!("ssl_cert_file={own}")).with(&format!("ssl_key_file={key}"));
    server.resume().unwrap();

    let url = server.loopback_url();
    let with = |url: String| failure(&database(&url, "one"));
    assert_eq!(with(format!("{url}?sslmode=verify-full&sslrootcert={own}")), "");
    assert!(with(format!("{url}?sslmode=require&sslrootcert={other}")).contains("certificate"));
    assert!(with(format!("{url}?sslmode=disable")).contains("pg_hba.conf"));
    assert!(
        with(format!("{}?sslrootcert={own}", url.replace(PASSWORD, "marzipan2"))).contains("password authentication")
    );
}

#[tokio::test]
async fn a_stack_is_built_on_a_database_of_its_own_secret_and_format() {
    let place = Place::postgres();
    let database = database(&place.server.as_ref().unwrap().url(), "One");
    let unused = Storage::existing(Some(place.home.path().into()), Some(&database));
    assert!(unused.err().unwrap().to_string().contains("has stored nothing there"));

    let builder = Stack::builder(Settings { offline: true, ..Settings::default() }).data_dir(place.home.path());
    let stack = builder.database(database.clone()).build().unwrap();
    stack.check(Input::Text(b"Hello".to_vec())).await.unwrap();
    assert_eq!(leaves(&place.replica("one")).len(), 1);
    assert!(!place.home.path().join("content.key").exists() && !place.home.path().join("audit.db").exists());

    assert_eq!(failure(&Database { secret: format!("\u{feff}{}\r\n", database.secret), ..database.clone() }), "");
    assert!(failure(&Database { secret: "x".repeat(32), ..database.clone() }).contains("another secret"));
    place.sql("UPDATE format SET version = 99");
    assert!(failure(&database).contains("has format 99, which needs a newer safety-stack"));
}
