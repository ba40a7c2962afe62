//! The manual's commands work as printed, and its links lead somewhere.

mod links;
mod page;
mod reader;
mod rules;

use std::thread;

use safety_stack_host::load_settings;

use crate::support::{Run, User};
use page::{Page, Step};
use reader::Reader;

#[test]
fn each_page_s_commands_do_what_it_says() {
    let pages = Page::all();
    // Each thread is named for its page, and so is its failure.
    thread::scope(|scope| {
        for page in pages.iter().filter(|page| page.steps().iter().any(|step| matches!(step, Step::Run(_)))) {
            let follow = move || Reader::new(page.name()).follow(page.steps());
            thread::Builder::new().name(page.name().into()).spawn_scoped(scope, follow).unwrap();
        }
    });
}

#[test]
fn no_rule_outlives_what_it_was_made_for() {
    let pages = Page::all();
    let steps = pages.iter().flat_map(Page::steps);
    let lines = Vec::from_iter(steps.filter_map(|step| if let Step::Run(it) = step { Some(it.line) } else { None }));
    for (part, why) in rules::NOT_RUN.iter().chain(rules::ONLY_PARSED) {
        assert!(lines.iter().any(|line| line.contains(part)), "no command has `{part}` ({why})");
    }
    for (name, _) in rules::GIVEN {
        assert!(pages.iter().any(|page| page.name() == *name), "there is no page {name}");
    }
}

/// These leave out arguments, so `--help` stands in for the rest.
#[test]
fn commands_in_prose_and_tables_have_only_real_flags() {
    let user = User::new();
    for page in Page::all() {
        let spans = page.prose().flat_map(|pieces| pieces.skip(1).step_by(2));
        for arguments in spans.filter_map(|span| span.strip_prefix("safety-stack ")) {
            let words = arguments.split(' ').take_while(|word| *word != "…");
            // A message of Envoy's log.
            if arguments != "cannot start" {
                user.command(&[]).args(words).arg("--help").exits(0);
            }
        }
    }
}

#[test]
fn every_configuration_that_is_shown_loads() {
    let user = User::new();
    for page in Page::all() {
        let is_rule_file = |code: &str| code.contains("[[rule]]");
        for block in page.blocks().iter().filter(|block| block.language == "toml" && !is_rule_file(block.code)) {
            user.write("shown.toml", block.code);
            load_settings(&user.home.path().join("shown.toml")).map_err(|error| (page.name(), error)).unwrap();
        }
    }
}
