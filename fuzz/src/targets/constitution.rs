//! A constitution's file name and text.

use safety_stack_constitution::{Constitution, Inspection, parse};
use serde_json::Value;

use crate::fixtures::{cases, files, items};
use crate::input::{join, pick, texts};

const NAMES: [&str; 4] = ["a.yaml", "a.json", "a.md", "a.creed.md"];

pub fn seeds() -> Vec<Vec<u8>> {
    let format = |name: &str| NAMES.iter().rposition(|known| name.ends_with(known.trim_start_matches('a'))).unwrap();
    let fixtures = files("engine/constitution/tests/fixtures");
    let mut seeds = Vec::from_iter(fixtures.iter().map(|(name, text)| join(&[&format(name).to_string(), text])));
    for text in cases("constitutions").iter().flat_map(items) {
        let text = text.as_str().unwrap();
        seeds.push(join(&["0", text]));
        seeds.extend(serde_saphyr::from_str::<Value>(text).map(|json| join(&["1", &json.to_string()])));
    }
    seeds.sort();
    seeds.dedup();
    seeds
}

pub fn check(input: &[u8]) {
    let [format, text] = texts(input);
    let (name, text) = (*pick(&*format, &NAMES), text.replace('\r', ""));
    let text = text.trim_start_matches('\u{feff}');
    let inspection = Inspection::new(name, text);
    for diagnostic in &inspection.diagnostics {
        assert!(text.get(diagnostic.span.clone()).is_some(), "{diagnostic:?}");
    }
    let report = inspection.report();
    assert!(!report.contains(|character: char| character.is_control() && character != '\n'), "{report:?}");
    if inspection.has_errors() {
        return;
    }

    let as_windows_saves_it = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let compiled = serde_json::to_string(&parse(name, &as_windows_saves_it).unwrap()).unwrap();
    assert_eq!(serde_json::to_string(&serde_json::from_str::<Constitution>(&compiled).unwrap()).unwrap(), compiled);
    if let Some(enforced) = inspection.without_shadow() {
        let enforced = Inspection::new(name, &enforced);
        assert!(!enforced.has_errors() && enforced.without_shadow().is_none(), "{}", enforced.report());
    }
}
