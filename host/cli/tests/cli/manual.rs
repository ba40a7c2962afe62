//! The manual points only at things that exist.

use std::fs;
use std::path::{Path, PathBuf};

use safety_stack_guest_build::workspace_root;

fn pages(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let found = entries.flat_map(|path| if path.is_dir() { pages(&path) } else { vec![path] });
    found.filter(|path| path.extension().is_some_and(|extension| extension == "md")).collect()
}

/// Each link's text and target, outside code.
fn links(page: &Path) -> Vec<(String, String)> {
    let text = fs::read_to_string(page).unwrap();
    let prose: String = text.split("```").step_by(2).flat_map(|part| part.split('`').step_by(2)).collect();
    let pieces = Vec::from_iter(prose.split("]("));
    let link = |pair: &[&str]| Some((pair[0].rsplit_once('[')?.1.to_owned(), pair[1].split_once(')')?.0.to_owned()));
    pieces.windows(2).filter_map(link).filter(|(_, target)| !target.contains("://")).collect()
}

fn anchor(heading: &str) -> String {
    heading.trim().to_lowercase().replace(' ', "-").replace(|it: char| !it.is_alphanumeric() && !"-_".contains(it), "")
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let mut broken = Vec::new();
    for page in pages(&workspace_root().join("docs")).into_iter().chain([workspace_root().join("README.md")]) {
        for (_, target) in links(&page) {
            let (file, wanted) = target.split_once('#').unwrap_or((&target, ""));
            let file = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let text = fs::read_to_string(&file).unwrap_or_default();
            let mut headings = text.lines().filter(|line| line.starts_with('#')).map(|it| it.trim_start_matches('#'));
            if !file.exists() || !(wanted.is_empty() || headings.any(|heading| anchor(heading) == wanted)) {
                broken.push(format!("{}: {target}", page.display()));
            }
        }
    }
    assert_eq!(broken, [""; 0]);
}

#[test]
fn each_behaviour_of_the_design_names_a_test_that_exists() {
    let page = workspace_root().join("docs/design-tests.md");
    let tests = links(&page);
    assert!(tests.len() > 40);
    for (name, file) in tests {
        assert!(fs::read_to_string(page.with_file_name(&file)).unwrap().contains(&name), "{file} has no `{name}`");
    }
}
