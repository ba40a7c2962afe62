//! `safety-stack bundle`.

use std::fs;

use safety_stack_engine::Bundle;
use serde_json::json;

use crate::support::{Run, User};

const SHOP: &str = "{meta: {id: shop}, rules: [{id: polite, text: Be polite.}]}";

#[test]
fn a_bundle_holds_the_settings_and_constitutions_and_nothing_of_the_machine() {
    let user = User::new();
    user.write("shop.yaml", SHOP);
    let config =
        "\u{feff}policy.constitutions = ['shop.yaml']\r\ntier1.api_key_env = 'TIER1_KEY'\r\nserver.max_requests = 7";
    user.write("stack.toml", config);
    let mut command = user.command(&["bundle", "--config"]);
    command.arg(user.home.path().join("stack.toml")).envs([("TIER1_KEY", "its-own-value"), ("GUARDIAN_MODEL", "tiny")]);
    let output = command.exits(0);
    output.complains("[server]");

    let heading = output.json();
    assert_eq!((&heading["format"], &heading["version"]), (&json!("safety-stack-bundle"), &json!(1)));
    assert_eq!(output.stdout.lines().count(), 1);
    for private in [user.home.path().to_str().unwrap(), "its-own-value", "max_requests"] {
        assert!(!output.stdout.contains(private), "{private}");
    }
    let Bundle { settings, documents } = Bundle::read(output.stdout.as_bytes()).unwrap();
    assert_eq!((settings.guardian.model.as_str(), settings.tier1.api_key_env.as_deref()), ("tiny", Some("TIER1_KEY")));
    assert!(documents.len() == 1 && documents[0].text.contains("Be polite."), "{documents:?}");
    assert!(settings.policy.constitutions.contains(&documents[0].name));
    assert!(!user.home.path().join("data").exists());
    assert_eq!(command.exits(0).stdout, output.stdout);
}

#[test]
fn only_the_chosen_profile_is_packed() {
    let user = User::new();
    user.write("shop.yaml", SHOP);
    user.write(
        "stack.toml",
        "profiles.shop.constitutions = ['shop.yaml']\nprofiles.other.constitutions = ['absent.yaml']",
    );
    let output = user.command(&["bundle", "--config", "stack.toml", "--profile", "shop"]).exits(0);
    let Bundle { settings, documents } = Bundle::read(output.stdout.as_bytes()).unwrap();
    assert!(settings.policy.constitutions.contains(&documents[0].name) && settings.profiles.is_empty());
}

#[test]
fn what_a_host_could_not_run_is_refused_by_name_and_the_old_bundle_stays() {
    let user = User::new();
    let file = user.home.path().join("bundle.json");
    assert_eq!(user.command(&["bundle", "--output", "bundle.json"]).exits(0).stdout, "");
    let before = fs::read(&file).unwrap();
    Bundle::read(&before).unwrap();

    user.write("broken.yaml", "{meta: {id: shop}, rules: [{id: polite, text: Be polite., action: blok}]}");
    let key = "ghp_0EXAMPLE0EXAMPLE0EXAMPLE0EXAMPLE0EXA";
    for (config, cause) in [
        ("runtime.memory_mib = 777", "`runtime.memory_mib`"),
        ("guardian.max_calls = 1", "`guardian.max_calls`"),
        ("egress.enabled = true", "`egress.enabled`"),
        ("audit.strict = false", "`audit.strict`"),
        ("plugins.own.path = 'own.wasm'", "`plugins.own.path`"),
        ("plugins.scope-gate.topix = []", "topix"),
        ("environment = 'production'\nfail_closed = false", "fail_closed"),
        ("policy.constitutions = ['absent.yaml']", "absent.yaml"),
        ("policy.constitutions = ['broken.yaml']", "did you mean `block`"),
        (&format!("tier1.extra_body.token = '{key}'"), "[tier1] holds a secret"),
        (&format!("proxy.upstream = 'http://127.0.0.1:1/{key}'"), "[proxy] holds a secret"),
        (&format!("plugins.scope-gate.token = '{key}'"), "[plugins] holds a secret"),
        ("embeddings.url = 'http://127.0.0.1:1/v1?code=x'", "`embeddings.url`"),
        ("offline = true\ntier2.url = 'http://x@127.0.0.1:1'", "`tier2.url`"),
    ] {
        user.write("stack.toml", config);
        let output = user.command(&["bundle", "--config", "stack.toml", "--output", "bundle.json"]).exits(2);
        assert!(!output.complains(cause).stderr.contains(key));
    }
    assert_eq!(fs::read(&file).unwrap(), before);
}

#[test]
fn a_bundle_is_read_as_an_editor_saves_it_but_never_in_part() {
    let whole = User::new().command(&["bundle"]).exits(0).json();
    let saved = format!("\u{feff}{whole:#}\n").replace('\n', "\r\n");
    assert_eq!(serde_json::to_value(Bundle::read(saved.as_bytes()).unwrap().settings).unwrap(), whole["settings"]);

    let text = whole.to_string();
    for (changed, cause) in [
        (text.strip_suffix('}').unwrap().to_owned(), "not a whole bundle"),
        (text.replace(r#""version":1"#, r#""version":2"#), "format 2"),
        (text.replace("fail_closed", "fail_shut"), "fail_shut"),
    ] {
        assert!(Bundle::read(changed.as_bytes()).unwrap_err().0.contains(cause), "{cause}");
    }
}
