//! The manual points only at things that exist.

use std::fs;

use safety_stack_guest_build::workspace_root;

use super::page::Page;

/// Each link's text and target, outside code.
fn links(page: &Page) -> Vec<(String, String)> {
    let prose: String = page.prose().flat_map(|pieces| pieces.step_by(2)).collect();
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
    for page in Page::all() {
        for (_, target) in links(&page) {
            let (file, wanted) = target.split_once('#').unwrap_or((&target, ""));
            let file = if file.is_empty() { page.path.clone() } else { page.path.with_file_name(file) };
            let text = fs::read_to_string(&file).unwrap_or_default();
            let mut headings = text.lines().filter(|line| line.starts_with('#')).map(|it| it.trim_start_matches('#'));
            if !file.exists() || !(wanted.is_empty() || headings.any(|heading| anchor(heading) == wanted)) {
                broken.push(format!("{}: {target}", page.name()));
            }
        }
    }
    assert_eq!(broken, [""; 0]);
}

#[test]
fn each_behaviour_of_the_design_names_a_test_that_exists() {
    let page = Page::read(workspace_root().join("docs/design-tests.md"));
    let tests = links(&page);
    assert!(tests.len() > 40);
    for (name, file) in tests {
        let source = fs::read_to_string(page.path.with_file_name(&file)).unwrap();
        assert!(source.contains(&name), "{file} has no `{name}`");
    }
}
