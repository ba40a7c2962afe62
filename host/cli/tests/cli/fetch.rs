//! Each command here is a dry run, or has networking off or its host unlisted, so none makes a lookup.

use serde_json::json;

use crate::support::{Run, User};

#[test]
fn a_dry_run_judges_and_records_nothing() {
    let user = User::new();
    let dry_run = |rest: &[&str]| user.command(&[&["fetch", "--dry-run", "--allow", "*.shop.example"], rest].concat());
    dry_run(&["https://www.shop.example/"]).exits(0).prints("permitted");
    dry_run(&["https://www.shop.example:8443/"]).exits(1).complains("refused: ").complains("egress.not_allowed");
    dry_run(&["https://www.shop.example/", "-H", "Host: other.example"]).exits(1).complains("`host`");
    dry_run(&["https://www.shop.example/", "-H", "Host"]).exits(2).complains("NAME: VALUE");
    dry_run(&["https://www.shop.example/", "--allow", "*.co.uk"]).exits(2).complains("public suffix");
    let leak = dry_run(&["https://www.shop.example/", "--json", "--body-file", "-"]).given_exits("ana@example.com", 1);
    assert_eq!(leak.json()["applied_rules"], json!(["egress.leak", "pii.email"]));
    assert!(!user.home.path().join("data").exists());
}

#[test]
fn allow_does_not_loosen_the_rules_of_the_configuration() {
    let user = User::new();
    user.write("c.toml", "[egress]\nallow = ['shop.example']\nrules = [{ host = 'shop.example', methods = ['GET'] }]");
    let command = ["fetch", "https://shop.example/", "--dry-run", "--config", "c.toml"];
    let with = |rest: &[&str]| user.command(&[&command, rest].concat());
    with(&[]).exits(1).complains("Networking is off");
    with(&["--allow", "shop.example"]).exits(0);
    with(&["--allow", "shop.example", "--body", "q"]).exits(1).complains("egress.method");
}

#[test]
fn a_refusal_is_recorded_and_shown() {
    let user = User::new();
    let url = "https://other.example/medlar?damson";
    let refused = user.command(&["fetch", url, "--allow", "shop.example", "--session", "s1", "--json"]).exits(1);
    assert_eq!(user.recorded_ids(), refused.field("id"));
    let shown = user.command(&["audit", "show", "--session", "s1", "--rule", "egress"]).exits(0);
    shown.prints("fetch     refused GET other.example session=s1 egress.not_allowed");
    let log = user.command(&["audit", "export"]).exits(0).stdout;
    assert!(!log.contains("medlar") && !log.contains("damson"), "{log}");
    user.command(&["audit", "verify"]).exits(0);
}
