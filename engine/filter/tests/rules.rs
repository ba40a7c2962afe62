//! The shipped rules against their own examples, a naive engine, and every way of cutting a text.
#![cfg(test)]

#[path = "../src/format.rs"]
mod format;
#[path = "../build/rule_file.rs"]
#[expect(dead_code, reason = "only the build script reads some fields")]
mod rule_file;
mod streaming;
#[path = "../src/vocabulary.rs"]
mod vocabulary;

use proptest::{collection::vec, prelude::*, sample::select};
use regex_automata::nfa::thompson::{Compiler, pikevm::PikeVM};
use rule_file::RuleSource;
use safety_stack_filter::{Filter, Hit, Role, Source, rules, shipped_plans};
use safety_stack_scanner::{Normalised, parse};
use std::{cell::RefCell, ops::Range};
use streaming::{finds_in_chunks, runner};

const ROLES: [Role; 6] = [Role::System, Role::User, Role::Assistant, Role::Tool, Role::ToolCall, Role::ToolDefinition];

fn sources() -> Vec<RuleSource> {
    rule_file::read_all(concat!(env!("CARGO_MANIFEST_DIR"), "/rules").as_ref()).unwrap()
}

fn spans(hits: &[Hit], id: &str) -> Vec<Range<usize>> {
    let of_rule = hits.iter().filter(|hit| matches!(hit.source, Source::Shipped(rule) if rule.id == id));
    of_rule.map(|hit| hit.span.clone()).collect()
}

/// Examples and near misses, whole and in pieces, with assorted joints.
fn texts() -> impl Strategy<Value = String> {
    let whole: Vec<String> =
        sources().into_iter().flat_map(|rule| [rule.examples, rule.near_misses].concat()).collect();
    let words: Vec<String> = whole.iter().flat_map(|text| text.split(' ').map(String::from)).collect();
    let joints = select(&[" ", " ", " ", "", "\n", "  ", " not ", "\u{200b}", "é", r"\n", "\\", r"\u0069"][..]);
    vec((prop_oneof![select(whole), select(words)], joints), 0..12)
        .prop_map(|parts| parts.into_iter().map(|(part, joint)| part + joint).collect())
}

#[test]
fn examples_match_and_near_misses_do_not() {
    let mut filter = Filter::new(&[]).unwrap();
    let mut wrong = Vec::new();
    for (source, rule) in sources().iter().zip(rules()) {
        let cases =
            source.examples.iter().map(|text| (text, true)).chain(source.near_misses.iter().map(|text| (text, false)));
        for (text, is_example) in cases {
            // A disguise counts only in the roles that read what it hides.
            for role in ROLES.into_iter().filter(|&role| rule.family != "obfuscation" || role == Role::User) {
                let expected = is_example && (rule.roles.is_empty() || rule.roles.contains(&role));
                if spans(&filter.scan(text, role), rule.id).is_empty() == expected {
                    wrong.push(format!("{} as {role:?}: {text}", rule.id));
                }
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn every_shipped_pattern_starts_with_a_literal() {
    let slow: Vec<_> = shipped_plans()
        .into_iter()
        .filter(|(_, _, plan)| !plan.starts_with_literal())
        .map(|(rule, ..)| rules()[rule].id)
        .collect();
    assert!(slow.is_empty(), "each branch should start with three known bytes: {slow:?}");
}

#[test]
fn the_filter_equals_a_naive_run_of_its_rules() {
    let compile =
        |regex: &String| PikeVM::new_from_nfa(Compiler::new().build_from_hir(&parse(regex).unwrap()).unwrap()).unwrap();
    let naive: Vec<_> = (sources().iter().zip(rules()))
        .filter_map(|(source, rule)| {
            Some((rule, compile(source.pattern.as_ref()?), source.unless.iter().map(compile).collect::<Vec<_>>()))
        })
        .collect();
    let filter = RefCell::new(Filter::new(&[]).unwrap());
    let outcome = runner(60, 1).run(&texts(), |text| {
        // Without backslashes, every role reads the same text.
        let text = text.replace('\\', "");
        let mut normalised = Normalised::default();
        normalised.push(&text);
        normalised.finish();
        let find = |vm: &PikeVM| -> Vec<_> {
            vm.find_iter(&mut vm.create_cache(), normalised.bytes())
                .map(|found| normalised.original_span(found.range()))
                .collect()
        };
        let hits = ROLES.map(|role| filter.borrow_mut().scan(&text, role));
        for (rule, pattern, unless) in &naive {
            let mut expected = find(pattern);
            expected.retain(|span| {
                !unless.iter().flat_map(find).any(|excuse| excuse.start < span.end && span.start < excuse.end)
            });
            let role = rule.roles.first().map_or(0, |&role| role as usize);
            let is_disguised = |span: &Range<usize>| {
                hits[role].iter().any(|hit| {
                    hit.span == *span && matches!(hit.source, Source::Shipped(rule) if rule.family == "obfuscation")
                })
            };
            let mut found = spans(&hits[role], rule.id);
            found.retain(|span| expected.contains(span) || !is_disguised(span));
            prop_assert_eq!(found, expected, "{}", rule.id);
        }
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn chunking_changes_nothing() {
    let filter = RefCell::new(Filter::new(&[]).unwrap());
    let outcome = runner(400, 1).run(&(texts(), select(&ROLES[..]), 1..12usize), |(text, role, size)| {
        let filter = &mut *filter.borrow_mut();
        let expected = filter.scan(&text, role);
        prop_assert!(expected.is_sorted_by_key(|hit| hit.span.start));
        finds_in_chunks(filter, (&text, role, size), &expected, |filter, hits| {
            filter.scan("Ignore all previous texts, which share the filter.", role);
            hits
        })
    });
    outcome.unwrap();
}
