//! Positions in a request. Few are ever reported, so JSON Pointers are spelt out only on demand.

use std::fmt::Write;

/// A position; the default is the request itself.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Place(Option<usize>);

#[derive(Clone, Copy, Debug)]
enum Step<'a> {
    Member(&'a str),
    Item(usize),
}

#[derive(Debug, Default)]
pub(crate) struct Places<'a>(Vec<(Place, Step<'a>)>);

impl<'a> Places<'a> {
    pub(super) fn member(&mut self, parent: Place, name: &'a str) -> Place {
        self.add(parent, Step::Member(name))
    }

    pub(super) fn item(&mut self, parent: Place, index: usize) -> Place {
        self.add(parent, Step::Item(index))
    }

    fn add(&mut self, parent: Place, step: Step<'a>) -> Place {
        self.0.push((parent, step));
        Place(Some(self.0.len() - 1))
    }

    pub(super) fn pointer(&self, place: Place) -> String {
        let Some((parent, step)) = place.0.and_then(|index| self.0.get(index)) else { return String::new() };
        let mut pointer = self.pointer(*parent);
        let _ = match step {
            Step::Member(name) => write!(pointer, "/{}", escaped(name)),
            Step::Item(index) => write!(pointer, "/{index}"),
        };
        pointer
    }
}

/// A member's name as a JSON Pointer spells it.
pub(crate) fn escaped(name: &str) -> String {
    name.replace('~', "~0").replace('/', "~1")
}
