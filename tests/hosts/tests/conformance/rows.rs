//! Node and the binary agree on real text.

use std::collections::BTreeMap;
use std::path::Path;

use futures_util::{StreamExt, stream};
use safety_stack_engine::Input;
use safety_stack_guest_build::workspace_root;
use safety_stack_host_tests::{Deployment, Server, chosen_hosts, client, variables};
use serde_json::{Value, json};

use crate::{comparison, files, remote};

const ROWS: usize = 5000;
const IN_FLIGHT: usize = 16;

#[test]
#[ignore = "needs `cargo xtask dist`"]
fn node_and_the_binary_agree_on_every_row() {
    let Some(node) = chosen_hosts().unwrap().into_iter().find(|host| host.name() == "node") else {
        return println!("no rows are compared, since node is not among the hosts");
    };
    let rows = spread(std::env::var_os("SAFETY_STACK_TEST_CORPORA").map_or_else(own_rows, |it| corpora(it.as_ref())));
    let server = Server::start(1).unwrap();
    let (bundle, variables) = (server.bundle("offline = true").unwrap(), variables(&server.url, &server.keys[0]));
    let running = node.start(&[Deployment { bundle, variables, upstream: None }]).unwrap();
    let (url, client) = (running.urls[0].as_ref().unwrap(), client().unwrap());
    let asked = rows.iter().map(|row| remote::decide(&client, url, "check", Input::Request(row.clone().into())));
    let decisions: Vec<_> =
        tokio::runtime::Runtime::new().unwrap().block_on(stream::iter(asked).buffered(IN_FLIGHT).collect());
    assert_eq!(server.verified_records().unwrap().len(), ROWS);

    server.write("rows.jsonl", &rows.join("\n")).unwrap();
    let printed = server.run(&["check", "--offline", "--jsonl", "rows.jsonl"]).unwrap();
    assert_eq!(printed.lines().count(), ROWS);
    let (mut verdicts, mut failures) = (BTreeMap::<_, usize>::new(), Vec::new());
    for ((row, expected), decision) in rows.iter().zip(printed.lines()).zip(decisions) {
        let expected: Value = serde_json::from_str(expected).unwrap();
        *verdicts.entry(expected["decision"].as_str().unwrap().to_owned()).or_default() += 1;
        let compared = decision.and_then(|decision| comparison::compare(&expected, &decision, false));
        failures.extend(compared.err().map(|problem| format!("{row:.200}: {problem}")));
    }
    assert!(failures.is_empty(), "{} rows differ. The first is {}", failures.len(), failures[0]);
    assert!(verdicts.contains_key("allow") && verdicts.contains_key("block"), "the rows show little: {verdicts:?}");
    println!("node and the binary agree on all {ROWS} rows: {verdicts:?}");
}

fn corpora(folder: &Path) -> Vec<String> {
    files(folder, "jsonl").iter().flat_map(|file| lines(file)).collect()
}

/// The classifier's examples, each of which is a line of text.
fn own_rows() -> Vec<String> {
    let rows_of = |file: &Path| {
        let channel = if file.file_name().unwrap().to_string_lossy().contains("-tool-") { "tool" } else { "user" };
        let row = move |line: String| json!({"text": line.replace("\\n", "\n"), "channel": channel}).to_string();
        lines(file).into_iter().map(row)
    };
    files(&workspace_root().join("training/examples"), "txt").iter().flat_map(|file| rows_of(file)).collect()
}

fn lines(file: &Path) -> Vec<String> {
    let text = std::fs::read_to_string(file).unwrap();
    text.trim_start_matches('\u{feff}').lines().filter(|line| !line.trim().is_empty()).map(String::from).collect()
}

/// Rows at even distances, so that every file has its share.
fn spread(rows: Vec<String>) -> Vec<String> {
    assert!(rows.len() >= ROWS, "there are only {} rows, and {ROWS} are needed", rows.len());
    (0..ROWS).map(|number| rows[number * rows.len() / ROWS].clone()).collect()
}
