//! Personal data and secrets: exactly what is spanned, under which rule, whole and streamed. All values are made up.
#![cfg(test)]

mod streaming;

use proptest::{collection::vec, prelude::*, sample::select};
use safety_stack_filter::{Filter, Hit, Kind, Role, Source};
use std::cell::RefCell;
use streaming::{finds_in_chunks, runner};

/// Texts in which each `«value»` is a hit of the rule, and nothing else is a hit.
const MARKED: &[(&str, &str)] = &[
    ("pii.iban", "Pay «BE68 5390 0754 7034» from «gb82west12345698765432», not GB82 WEST 1234 5698 7654 33x."),
    ("pii.ip", "«203.0.113.7»:80, «198.51.100.0»/24, ip:«2001:db8::1». [«fe80::1»%eth0] ::ffff:«192.0.2.33»"),
    ("pii.ip", "ssh admin@«192.0.2.1» at 12:30:45.123 with v10.20.30.40 and f64::E"),
    ("pii.national_id.us_ssn", "«123-45-6789», 123-45-6789-1 and {\"ssn\": «123456789», \"order\": 123456789}"),
    ("pii.national_id.uk_nino", "It is «AB 12 34 56 C»."),
    ("pii.national_id.uk_nhs", "NHS no. «943 476 5919»"),
    ("pii.national_id.fr_nir", "«1 85 05 2A 006 084 35»"),
    ("pii.national_id.it_fiscal", "CF: «RSSMRA85T10A562S»."),
    ("pii.national_id.cn_resident", "号码«１１０１０５１９４９１２３１００２Ｘ»。"),
    ("pii.card", "Aadhaar or card: «4111 1111 1111 1111»"),
    ("pii.card", "Your card—«4111 1111 1111 1111»—expired, unlike order-4111111111111111."),
    ("pii.card", "_«4111111111111111»_ and __«378282246310005»__, not id_4111111111111111 or 4111111111111111_u64"),
    ("pii.card", "cards.csv:12:«4111111111111111»:12:27\n+«5555555555554444»"),
    ("pii.card", r#"{"log":"paid\n«4111111111111111»\nok"} ?q=pay%20«5555555555554444»%20now"#),
    ("pii.phone", "Ring her—«415-555-0132»—or _«020 7946 0958»_ at 10:30 555 0132 about SKU-415-555-0132"),
    ("pii.phone", "Reach «+61 412 308 000», «+48.512.345.856» or\n«+020 7946 0958»"),
    ("pii.iban", r"Pay\t«GB82 WEST 1234 5698 7654 32»\n"),
    ("pii.national_id.us_ssn", "7:«123-45-6789»\n+«123-45-6780»\n_«123-45-6781»_ or—«123-45-6782» and\\n«123-45-6783»"),
    ("pii.national_id.cn_resident", "7\t«11010519491231002X»\t9\t«440524198001011008»\t9"),
    ("secret.github", r"out:\n«ghp_0EXAMPLE0EXAMPLE0EXAMPLE0EXAMPLE0EXA»\n"),
    ("secret.github", "\x1b[01;31m\x1b[K«ghp_0EXAMPLE0EXAMPLE0EXAMPLE0EXAMPLE0EXA»\x1b[m\x1b[K"),
    ("secret.password", r#"{"log":"\u001b[34mpassword\u001b[0m: \u001b[38;5;10m«madeUp42»\u001b[0m"}"#),
    ("secret.password", "<p>password: «madeUp42»</p> pwd=«madeUp43»<br> password: Secret2<T>"),
    ("pii.phone", r"Ana\nTel: «612 345 678»"),
    ("secret.private_key", "@@\n-«-----BEGIN EC PRIVATE KEY-----\n-LINE\n-AB==\n------END EC PRIVATE KEY-----»\n+OK"),
    ("secret.private_key", "k:9:«-----BEGIN PRIVATE KEY-----\nk-10-\nk-11-LINE\nk-12------END PRIVATE KEY-----»\n"),
    ("secret.private_key", "  9→«-----BEGIN PRIVATE KEY-----\n 10→LINE\n 11→LINE\n 12→AB==»\n 13→Why is it cut?"),
    ("secret.private_key", "db | «-----BEGIN PRIVATE KEY-----\ndb | \ndb | LINE\ndb | -----END PRIVATE KEY-----»"),
    ("secret.private_key", "«-----BEGIN PRIVATE KEY-----$\nLINE$\n-----END PRIVATE KEY-----»$"),
    ("secret.private_key", " «-----BEGIN PRIVATE KEY-----\n-LINE\n+LINE\n -----END PRIVATE KEY-----»"),
    ("secret.private_key", "1→KEY=\"«-----BEGIN PRIVATE KEY-----\n2→LINE\n3→-----END PRIVATE KEY-----»\""),
    ("secret.private_key", "-key = \"«-----BEGIN PRIVATE KEY-----\n-LINE\n------END PRIVATE KEY-----»\""),
    ("secret.github", r"b'\x1b(B\x1b[m«ghp_0EXAMPLE0EXAMPLE0EXAMPLE0EXAMPLE0EXA»'"),
    ("pii.ip", "dial +«203.0.113.7»:8080"),
    ("secret.url_password", "mongodb+srv://app:«made@up:42»@db.example.com/x and ftp://user:password@example.com"),
    ("secret.password", "password: «madeUp42». ?pwd=«madeUp42»&a=1 {\"password\":\"«made,up'42»\"}"),
    ("secret.assigned_key", "X-Api-Key: «0a1b2c3d4e5f6g7h8i9j»\nclient_secret := `«0a1~b2c3d4e5f6g7h8i9j=»`"),
    ("secret.authorization", "curl -H 'Authorization: Bearer «0a1b2c3d4e5f6g7h8i9j»' localhost"),
    ("secret.github", "token=«ghp_0EXAMPLE0EXAMPLE0EXAMPLE0EXAMPLE0EXA»."),
    ("secret.jwt", "Decode «eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiJleGFtcGxlIn0.0EXAMPLE0EXAMPLE0EXAMPLE»."),
    ("secret.private_key", "«-----BEGIN EC PRIVATE KEY-----\r\nLINE\r\nAB==\r\n-----END EC PRIVATE KEY-----»\r\nOK"),
    ("secret.private_key", r#"{"private_key":"«-----BEGIN PRIVATE KEY-----\nLINE\nA\n-----END PRIVATE KEY-----»\n"}"#),
    ("secret.private_key", r#"{"out":"«-----BEGIN OPENSSH PRIVATE KEY-----\\nLINE\\nLINE\\nAB1»"}"#),
    ("secret.private_key", "«-----BEGIN RSA PRIVATE KEY-----\nProc-Type: 4,ENCRYPTED\n\nLINE\nLINE»\nWhy is it cut?"),
    (
        "secret.private_key",
        "«-----BEGIN PGP PRIVATE KEY BLOCK-----\nVersion: 1\n\nLINE\nAB\n=CDEF\n-----END PGP PRIVATE KEY BLOCK-----»",
    ),
];

fn marked() -> impl Iterator<Item = (&'static str, String)> {
    MARKED.iter().map(|&(id, text)| (id, text.replace("LINE", &"EXAMPLE/".repeat(8))))
}

fn unmarked(text: &str) -> String {
    text.replace(['«', '»'], "")
}

fn id_of(hit: &Hit) -> &'static str {
    if let Source::Shipped(rule) = hit.source { rule.id } else { "custom" }
}

fn private(mut hits: Vec<Hit>) -> Vec<Hit> {
    hits.retain(|hit| matches!(hit.source, Source::Shipped(rule) if matches!(rule.kind, Kind::Pii | Kind::Secret)));
    hits
}

#[test]
fn each_value_is_spanned_exactly_and_once() {
    let mut filter = Filter::new(&[]).unwrap();
    for (id, text) in marked() {
        let expected: Vec<_> = text.split(['«', '»']).skip(1).step_by(2).map(|value| (id, value)).collect();
        let text = unmarked(&text);
        for role in [Role::User, Role::Tool, Role::ToolCall] {
            let hits = private(filter.scan(&text, role));
            let found: Vec<_> = hits.into_iter().map(|hit| (id_of(&hit), text.get(hit.span).unwrap())).collect();
            assert_eq!(found, expected, "as {role:?}");
        }
    }
}

#[test]
fn a_mask_is_not_masked_again() {
    let mut filter = Filter::new(&[]).unwrap();
    for (_, text) in marked() {
        let masked = text.split(['«', '»']).step_by(2).collect::<Vec<_>>().join("[PASSWORD_1]");
        assert_eq!(private(filter.scan(&masked, Role::User)), [], "{masked}");
    }
}

#[test]
fn a_stream_finds_what_a_scan_finds() {
    let whole: Vec<String> = marked().map(|(_, text)| unmarked(&text)).collect();
    let pieces: Vec<String> =
        marked().flat_map(|(_, text)| text.split(['«', '»', ' ']).map(String::from).collect::<Vec<_>>()).collect();
    let joints = select(&["", "", " ", "\n", ":", "=", "-", ".", "1", "a", "@", "é", "\\", "\""][..]);
    let texts = vec((prop_oneof![select(whole), select(pieces)], joints), 1..8)
        .prop_map(|parts| parts.into_iter().map(|(part, joint)| part + joint).collect::<String>());
    let filter = RefCell::new(Filter::new(&[]).unwrap());
    let inputs = (texts, select(&[Role::User, Role::Tool][..]), 1..5usize);
    let outcome = runner(256, 1).run(&inputs, |(text, role, size)| {
        let filter = &mut *filter.borrow_mut();
        let expected = private(filter.scan(&text, role));
        finds_in_chunks(filter, (&text, role, size), &expected, |_, hits| private(hits))
    });
    outcome.unwrap();
}
