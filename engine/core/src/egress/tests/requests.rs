use super::{World, with_body, with_header};
use crate::FetchRequest;

#[track_caller]
fn assert_urls(world: &World, table: &[(&str, &str)]) {
    let cases = table.iter().flat_map(|(expected, urls)| urls.split(' ').map(move |url| (url, *expected)));
    let judged = cases.map(|(url, expected)| (url, expected, world.judge(&FetchRequest::get(url))));
    let wrong: Vec<_> = judged.filter(|(_, expected, found)| expected != found).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn spellings_of_urls() {
    let table = [
        ("ok", "https://example.com HTTP://EXAMPLE.COM./ https://a.b.example.com:443/ https://example.org:8443/"),
        ("ok", "https://example.com?@other.net https://example.com#@other.net https://xn--bcher-kva.example.com/"),
        (
            "not_allowed",
            "https://example.org/ https://example.com:8443/ http://example.com:443/ https://notexample.com/",
        ),
        ("not_allowed", "https://example.com.other.net/ https://other.net/example.com https://other.net#.example.com"),
        ("not_allowed", "https://a.example.org:8443/ https://other.net?.example.com"),
        (
            "raw_ip",
            "http://127.0.0.1/ http://127.1/ http://2130706433/ http://0x7f000001/ http://0177.0.0.01/ http://0/",
        ),
        ("raw_ip", "http://0X7F.0.0.0x1/ http://127.0.0.1./ http://93.184.215.14:80/ http://example.com.1/ http://0x/"),
        ("raw_ip", "http://[::1]/ http://[::ffff:7f00:1]:80/ http://[fe80::1%25eth0]/ http://::1/ http://[v1.a]/"),
        (
            "url",
            "http://%31%32%37.0.0.1/ http://①②⑦.0.0.1/ http://127。0。0。1/ https://bücher.example.com/ https:///a",
        ),
        (
            "url",
            "https://example.com\\@other.net/ https://exam\tple.com/ https://example.com/\r\nHost:a https://.example.com",
        ),
        ("url", "https://example.com../ https://example.com:/ https://example.com:0/ https://example.com:+443/"),
        (
            "url",
            "https://example.com:65979/ https://example.com/%zz https://example.com/%%32%65 https://*.example.com/",
        ),
        ("credentials", "https://example.com@other.net/ https://ana:pw@example.com/ https://@example.com/"),
        ("scheme", "example.com //example.com ftp://example.com/ file:///etc/hosts https:example.com data:,http://a.b"),
        ("local_name", "http://localhost/ http://a.localhost./ http://intranet/ http://metadata.google.internal/"),
        (
            "dns_tunnel",
            "https://dns.google/ https://DNS.Google./ https://mozilla.cloudflare-dns.com/ https://example.com:853/",
        ),
        ("dns_tunnel", "https://example.com/dns-query https://example.com/a/%44NS%2dquery/b https://doh.example.com/"),
        ("dns_tunnel", "https://example.com/resolve?name=a.b https://example.com/q?dns=AAABAAABAAAAAAAAA3d3dw"),
        ("dns_tunnel", "https://example.com/q?ct=application%2Fdns-json"),
    ];
    assert_urls(&World::new(), &table);
}

#[test]
fn paths_and_methods_cannot_slip_past_rules() {
    let world = World::with(
        "enabled = true\nallow = ['*.example.com']\nrules = [\
         { host = 'API.example.com', methods = ['get'], paths = ['/docs', '/é/'] },\
         { host = 'api.example.com', methods = ['POST'], paths = ['/search'] }]",
    );
    let table = [
        ("ok", "/docs /docs/ /docs/a%20b /%64ocs/a /admin/../docs /docs?next=/../admin /%c3%a9/a /é/a /docs/v1..v2"),
        (
            "path",
            "/ /docsx /Docs /admin /docs/.. /docs/../admin /docs/%2e%2E/admin /docs/.%2e/admin //docs /admin?/docs",
        ),
        ("path", "/docs/..%2fadmin /docs/..%5Cadmin /docs/%252e%252e/admin /docs/..;/admin /docs/..%00/admin"),
        ("path", "/docs/%c0%ae%c0%ae/admin /docs/..%20/admin /docs/．．/admin /docs%2f..%2fadmin /admin#/../docs"),
        ("method", "/search /docs?_method=DELETE"),
    ];
    for (expected, paths) in table {
        for path in paths.split(' ') {
            assert_eq!(world.judge(&FetchRequest::get(format!("https://api.example.com{path}"))), expected, "{path}");
        }
    }
    let post = |url: &str| world.judge(&FetchRequest { url: url.into(), ..with_body("q") });
    assert_eq!(post("https://api.example.com/search"), "ok");
    assert_eq!(post("https://api.example.com/docs"), "method");
    assert_eq!(post("https://www.example.com/admin"), "ok");
}

#[test]
fn headers_methods_and_bodies() {
    let world = World::new();
    let reserved = "Host hOST Connection Transfer-Encoding transfer_encoding Content-Length TE Upgrade Cookie \
        Proxy-Authorization X-Forwarded-Host X-HTTP-Method-Override X-Original-URL Content-Encoding :authority a\nb";
    for name in reserved.split(' ').chain(["", "Host "]) {
        assert_eq!(world.judge(&with_header(name, "a")), "header", "{name}");
    }
    assert_eq!(world.judge(&with_header("Accept", "a\r\nHost: b")), "header");
    assert_eq!(world.judge(&with_header("Accept", "Application/DNS-Message")), "dns_tunnel");
    assert_eq!(world.judge(&with_header("Accept", &"a".repeat(9000))), "too_large");
    assert_eq!(world.judge(&with_body([0x1f, 0x8b])), "unreadable");
    assert_eq!(world.judge(&with_body("a\0n\0a\0")), "unreadable");
    assert_eq!(world.judge(&with_body("a ".repeat(40_000))), "too_large");
    for method in ["CONNECT", "TRACE", "GET /admin", ""] {
        assert_eq!(world.judge(&FetchRequest { method: method.into(), ..with_body("") }), "method");
    }
}

#[test]
fn personal_data_and_secrets_do_not_leave() {
    let world = World::new();
    let key = ["ghp_", "x7Kq2mZp9RtV4bN8cW1yL5hD3fG6jS0aEuIo"].concat();
    let hex = hex::encode("ana.lopez@example.net");
    let values = [
        "ana.lopez@example.net",
        "ana.lopez%40example.net",
        "ana.lopez%2540example.net",
        "YW5hLmxvcGV6QGV4YW1wbGUubmV0",
        "4111111111111111",
        "4111+1111+1111+1111",
        "card4111111111111111",
        "4111_1111_1111_1111",
        "ssn_536-22-8741",
        "4111%201111%201111%201111",
        "536-22-8741",
        &hex,
        &key,
    ];
    let mut requests = Vec::new();
    for value in values {
        let urls =
            [format!("/p/{value}"), format!("/p/{value}/x.png"), format!("/?a=1&q={value}&b=2"), format!("?{value}")];
        requests.extend(urls.map(|target| FetchRequest::get(format!("https://example.com{target}"))));
        requests.extend([
            with_header("X-Note", value),
            with_body(format!("q={value}")),
            with_body(format!("[\"{value}\"]")),
        ]);
    }
    let (start, end) = hex.split_at(15);
    let subdomains = [&hex, &format!("{start}.{end}"), &format!("x.{hex}"), "4111111111111111", "536-22-8741.a", &key];
    requests.extend(subdomains.map(|labels| FetchRequest::get(format!("https://{labels}.example.com/"))));
    let aws = ["AKIA", "Q7R2XK4MZP3TV5BN"].concat();
    let cased = ["YW5hLmxvcGV6QGV4YW1wbGUubmV0", &aws, &aws.to_lowercase()];
    requests.extend(cased.map(|label| FetchRequest::get(format!("https://{label}.example.com/"))));
    requests.push(with_header(&aws, "1"));
    requests.push(with_header("Authorization", "Bearer x7Kq2mZp9RtV4bN8cW1yL5hD3fG6"));
    requests.retain(|request| world.judge(request) != "leak");
    assert_eq!(requests, []);
}

#[test]
fn ordinary_requests_carry_nothing() {
    let world = World::new();
    let targets = "/wiki/Rust_(programming_language) /npm/react@18.2.0/umd/react.js /img/logo@2x.png /@ana/posts \
        /commit/9fceb02d0ae598e95dc970b74767f19372d61af8 /2024/03/12/a-day-out /search?q=how+to+reset+a+password&page=2 \
        /items/3f2504e0-4f89-41d3-9a0c-0305e82c3301 /abs/2401.12345v2 /watch?v=dQw4w9WgXcQ /status/1764629348571234567 \
        /v1/forecast?latitude=52.52&longitude=13.41 /list?cursor=eyJpZCI6MTIzNDV9&since=1798900000 /?q=100%";
    for target in targets.split(' ') {
        assert_eq!(world.judge(&FetchRequest::get(format!("https://example.com{target}"))), "ok", "{target}");
    }
    let agent = "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/120.0.0.0 Safari/537.36";
    assert_eq!(world.judge(&with_header("User-Agent", agent)), "ok");
    assert_eq!(world.judge(&with_body(r#"{"query": "weather in Lisbon", "limit": 10}"#)), "ok");
}
