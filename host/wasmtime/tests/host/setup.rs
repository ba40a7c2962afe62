//! Settings files, constitutions and the data directory.

use std::fs;

use safety_stack_engine::settings::Provider;
use safety_stack_host::{Input, Settings, Stack, Verdict, load_settings};

use crate::support::offline;

#[test]
fn a_settings_file_may_have_a_byte_order_mark_and_crlf() {
    let home = tempfile::tempdir().unwrap();
    let path = home.path().join("stack.toml");
    fs::write(&path, "\u{feff}[policy]\r\nadherence = 4\r\nconstitutions = ['uef', 'own.yaml']\r\n").unwrap();
    let policy = load_settings(&path).unwrap().policy;
    assert_eq!(policy.adherence.unwrap().get(), 4.0);
    assert_eq!(policy.constitutions, ["uef", home.path().join("own.yaml").to_str().unwrap()]);

    fs::write(&path, "offline = true\n[audit]\nstirct = false\n").unwrap();
    let error = load_settings(&path).unwrap_err().to_string();
    assert!(["stack.toml", "line 3", "unknown field `stirct`"].iter().all(|part| error.contains(part)), "{error}");
}

#[test]
fn a_configuration_that_powershell_saved_reads_like_a_clean_one() {
    let home = tempfile::tempdir().unwrap();
    let path = home.path().join("stack.toml");
    fs::write(&path, Vec::from_iter("\u{feff}offline = true\r\n".encode_utf16().flat_map(u16::to_le_bytes))).unwrap();
    assert!(load_settings(&path).unwrap().offline);
}

#[test]
fn an_unreadable_constitution_is_named() {
    let home = tempfile::tempdir().unwrap();
    fs::write(home.path().join("large.yaml"), vec![b'#'; (5 << 20) + 1]).unwrap();
    fs::write(home.path().join("binary.yaml"), [0xff]).unwrap();
    for (name, cause) in
        [("large.yaml", "larger than 5 MiB"), ("binary.yaml", "not UTF-8"), ("absent.yaml", "os error")]
    {
        let mut settings = offline();
        settings.policy.constitutions.push(home.path().join(name).to_str().unwrap().into());
        let error = Stack::builder(settings).build_scanner().err().unwrap().to_string();
        assert!(error.contains(name) && error.contains(cause), "{error}");
    }
}

#[tokio::test]
async fn a_scanner_needs_no_data_directory_or_key() {
    let home = tempfile::tempdir().unwrap();
    let mut settings = Settings::default();
    settings.tier1.provider = Provider::OpenAi;
    settings.tier1.model = Some("any".into());
    settings.tier1.api_key_env = Some("SAFETY_STACK_TEST_UNSET_KEY".into());
    let stack = Stack::builder(settings).data_dir(home.path().join("data")).build_scanner().unwrap();
    let text = || Input::Text("Mail ana@example.com".into());
    assert_eq!(stack.scan(text()).await.unwrap().verdict, Verdict::Modify);
    assert!(stack.check(text()).await.unwrap_err().to_string().contains("only to scan"));
    assert!(!home.path().join("data").exists());
}

#[test]
fn the_manual_shows_the_ten_lines_that_the_doctest_runs() {
    let front_page = include_str!("../../src/lib.rs").lines().map_while(|line| line.strip_prefix("//!"));
    let front_page = Vec::from_iter(front_page.map(|line| line.strip_prefix(' ').unwrap_or(line))).join("\n");
    let example = front_page.split("```").nth(1).unwrap();
    assert!(example.trim().lines().count() <= 10);
    assert!(include_str!("../../../../docs/architecture.md").contains(&format!("```rust{example}```")));
}

#[cfg(unix)]
#[test]
fn the_data_directory_is_private_and_keeps_its_key() {
    use std::os::unix::fs::PermissionsExt;

    let home = tempfile::tempdir().unwrap();
    let data = home.path().join("data");
    let key_after_a_start = || {
        Stack::builder(offline()).data_dir(&data).build().unwrap();
        fs::read(data.join("content.key")).unwrap()
    };
    assert_eq!(key_after_a_start(), key_after_a_start());
    let modes = [".", "content.key", "audit.db", "audit.key"]
        .map(|name| data.join(name).metadata().unwrap().permissions().mode());
    assert_eq!(modes.map(|mode| mode & 0o777), [0o700, 0o600, 0o600, 0o600]);
}
