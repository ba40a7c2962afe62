//! The host writes a text where `input` says, then calls a function that reads it.
#![cfg(target_arch = "wasm32")]
#![expect(unsafe_code, reason = "exports need `no_mangle`")]

use safety_stack_filter::{Filter, Role, shipped_plans};
use safety_stack_scanner::{Escapes, Match, Normalised, Plan, Progress, Scanner};
use std::cell::RefCell;

#[derive(Default)]
struct State {
    bytes: Vec<u8>,
    text: String,
    scanner: Option<Scanner>,
    filter: Option<Filter>,
    normalised: Normalised,
    progress: Progress,
    matches: Vec<Match>,
}

thread_local! {
    static STATE: RefCell<State> = RefCell::default();
}

/// Makes room for a text of `len` bytes.
#[unsafe(no_mangle)]
pub extern "C" fn input(len: usize) -> *mut u8 {
    STATE.with_borrow_mut(|state| {
        state.bytes.resize(len, 0);
        state.bytes.as_mut_ptr()
    })
}

/// Takes the written bytes as the text. Returns its length.
#[unsafe(no_mangle)]
pub extern "C" fn accept() -> usize {
    STATE.with_borrow_mut(|state| {
        state.text = String::from_utf8_lossy(&state.bytes).into();
        state.text.len()
    })
}

/// Builds a scanner of the shipped patterns and one more for each line of the text.
/// Returns the number of patterns.
#[unsafe(no_mangle)]
pub extern "C" fn new_scanner() -> usize {
    STATE.with_borrow_mut(|state| {
        let extra = state.text.lines().filter_map(|line| Plan::new(line).ok());
        let plans: Vec<_> = shipped_plans().into_iter().map(|(_, _, plan)| plan).chain(extra).collect();
        let count = plans.len();
        state.scanner = Some(Scanner::new(plans.into_iter().map(|plan| (plan, 1))));
        count
    })
}

/// Builds the filter. Returns 1 on success.
#[unsafe(no_mangle)]
pub extern "C" fn new_filter() -> usize {
    STATE.with_borrow_mut(|state| {
        state.filter = Filter::new(&[]).ok();
        state.filter.is_some().into()
    })
}

/// Normalises the text. Returns the new length.
#[unsafe(no_mangle)]
pub extern "C" fn normalise() -> usize {
    STATE.with_borrow_mut(|state| {
        state.normalised.reset(Escapes::Literal);
        state.normalised.push(&state.text);
        state.normalised.finish();
        state.normalised.bytes().len()
    })
}

/// Normalises the text and finds every pattern. Returns the number of matches.
#[unsafe(no_mangle)]
pub extern "C" fn scan() -> usize {
    normalise();
    STATE.with_borrow_mut(|state| {
        state.progress.reset();
        state.matches.clear();
        if let Some(scanner) = &mut state.scanner {
            scanner.advance(&mut state.progress, &state.normalised, 1, &mut state.matches);
        }
        state.matches.len()
    })
}

/// The pattern of one of the last scan's matches.
#[unsafe(no_mangle)]
pub extern "C" fn matched_pattern(index: usize) -> usize {
    STATE.with_borrow(|state| state.matches.get(index).map_or(usize::MAX, |found| found.pattern))
}

/// Runs the whole filter on the text, as a user's. Returns the number of hits.
#[unsafe(no_mangle)]
pub extern "C" fn filter() -> usize {
    STATE.with_borrow_mut(|state| state.filter.as_mut().map_or(0, |filter| filter.scan(&state.text, Role::User).len()))
}
