use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::{Run, User};

const TILL: &str = include_str!("../../../../engine/constitution/tests/fixtures/till.yaml");

fn shipped_files() -> Vec<PathBuf> {
    let entries = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../constitutions")).unwrap();
    let paths = entries.map(|entry| entry.unwrap().path());
    let files: Vec<_> = paths.filter(|path| path.extension().is_some_and(|it| it == "yaml")).collect();
    assert_eq!(files.len(), safety_stack_engine::SHIPPED.len());
    files
}

#[test]
fn shipped_files_are_clean_and_pass_their_examples() {
    let user = User::new();
    let linted = user.command(&["constitution", "lint"]).args(shipped_files()).exits(0);
    assert!(!linted.stdout.contains("warning:"), "{}", linted.stdout);
    let tested = user.command(&["constitution", "test", "--offline"]).args(shipped_files()).exits(0);
    assert!(!tested.stdout.contains("No example covers"), "{}", tested.stdout);
}

#[test]
fn lint_shows_every_error_safely() {
    let user = User::new();
    user.write("bad.yaml", &TILL.replace("permit", "permt").replace("void the sale']", "void(?!\u{202e})']"));
    let output = user.command(&["constitution", "lint", "bad.yaml", "privacy"]).exits(1);
    output.prints("did you mean `permit`?").prints("bad.yaml:17:").prints("2 errors").prints("ok privacy");
    assert!(!output.stdout.contains('\u{202e}'));
    user.command(&["constitution", "lint", "absent.yaml"]).exits(2).complains("cannot read");
}

#[test]
fn examples_are_enforced_in_spite_of_shadow_mode_and_not_recorded() {
    let user = User::new();
    user.write("till.yaml", TILL);
    let test = || user.command(&["constitution", "test", "till.yaml"]);
    test().exits(0).prints("3 passed, 0 failed").prints("No example covers till.coupons");
    assert!(!user.home.path().join("data").exists());
    user.write("till.yaml", &TILL.replace("norm: voids", "norm: refunds").replace("250", "25"));
    test().exits(1).prints("but not by till.refunds").prints("expected escalate, got allow");
}

#[test]
fn an_example_that_needs_a_model_never_passes_without_one() {
    let user = User::new();
    user.write("till.yaml", &format!("{TILL}  - {{text: Undo it, expect: block, needs_model: true}}\n"));
    user.command(&["constitution", "test", "--offline", "till.yaml"]).exits(0).prints("3 passed, 0 failed, 1 skipped");
    user.command(&["constitution", "test", "till.yaml"]).exits(1).prints("not judged");
}

#[test]
fn the_list_says_what_is_active() {
    let user = User::new();
    user.write("till.yaml", &TILL.replace("weight: 2", "requires: [privacy]"));
    let list = user.command(&["constitution", "list", "--json", "--constitution", "till.yaml"]).exits(0).json();
    let active: Vec<_> = list.as_array().unwrap().iter().filter(|row| row["active"] == true).collect();
    assert_eq!(active.iter().map(|row| &row["id"]).collect::<Vec<_>>(), ["uef", "privacy", "till"]);
    assert_eq!((&active[2]["norms"], &active[2]["need_model"]), (&json!(3), &json!(1)));
}

#[test]
fn the_schema_accepts_shipped_files_and_rejects_a_misspelt_action() {
    let (mut schemas, mut compiler) = (boon::Schemas::new(), boon::Compiler::new());
    compiler
        .add_resource("urn:constitution", User::new().command(&["constitution", "schema"]).exits(0).json())
        .unwrap();
    let schema = compiler.compile("urn:constitution", &mut schemas).unwrap();
    let check = |text: &str| {
        let value: Value = serde_saphyr::from_str(text).unwrap();
        schemas.validate(&value, schema).map_err(|error| format!("{error:#}"))
    };
    shipped_files().iter().for_each(|file| check(&fs::read_to_string(file).unwrap()).unwrap());
    check(TILL).unwrap();
    assert!(check(&TILL.replace("permit", "permt")).unwrap_err().contains("/rules/2/action"));
}
