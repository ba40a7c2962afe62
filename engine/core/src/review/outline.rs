//! The values of a request that a reviewer may be shown, in the order in which they were written.

use std::collections::BTreeMap;
use std::fmt::Write;

use crate::gather::Gather;
use crate::request::{Decoded, Json, Request, escaped};

#[derive(Clone, Copy)]
pub(super) enum Value<'a> {
    /// The index of one of the request's texts.
    Text(usize),
    /// A number, or true or false, in a message. No filter reads it, but an amount may be what is under review.
    Scalar(&'a Json<'a>),
}

pub(super) struct Entry<'a> {
    pub value: Value<'a>,
    /// The name of the member whose value it is.
    pub member: Option<&'a str>,
    place: Option<usize>,
}

#[derive(Clone, Copy)]
enum Step<'a> {
    /// A name, with its index if it is one of the request's texts.
    Member(&'a str, Option<usize>),
    Item(usize),
}

#[derive(Default)]
pub(super) struct Outline<'a> {
    pub entries: Vec<Entry<'a>>,
    /// For each path that was asked for, the entries at or under it.
    pub located: BTreeMap<&'a str, std::ops::Range<usize>>,
    steps: Vec<(Option<usize>, Step<'a>)>,
    /// Texts borrow from the JSON, so their addresses tell which of its strings were read.
    texts: BTreeMap<*const u8, usize>,
}

impl<'a> Outline<'a> {
    pub(super) fn new(decoded: &'a Decoded<'a>, request: &Request<'_>, paths: impl Iterator<Item = &'a str>) -> Self {
        let texts = request.texts.iter().enumerate().filter(|(_, text)| !text.value.is_empty());
        let mut outline = Self {
            texts: texts.map(|(index, text)| (text.value.as_ptr(), index)).gather(),
            located: paths.map(|path| (path, 0..0)).gather(),
            ..Self::default()
        };
        match decoded {
            Decoded::Json(json) => outline.walk(json, None, None, &mut String::new()),
            Decoded::Text(_) => {
                let steps = [Step::Member("messages", None), Step::Item(0), Step::Member("content", None)];
                let place = steps.into_iter().fold(None, |parent, step| outline.step(parent, step));
                outline.entries.push(Entry { value: Value::Text(0), member: None, place });
                outline.located.values_mut().for_each(|entries| *entries = 0..1);
            }
        }
        outline
    }

    fn step(&mut self, parent: Option<usize>, step: Step<'a>) -> Option<usize> {
        self.steps.push((parent, step));
        Some(self.steps.len() - 1)
    }

    fn index_of(&self, text: &str) -> Option<usize> {
        self.texts.get(&text.as_ptr()).copied().filter(|_| !text.is_empty())
    }

    fn walk(&mut self, json: &'a Json<'a>, place: Option<usize>, member: Option<&'a str>, path: &mut String) {
        let (first, length) = (self.entries.len(), path.len());
        let entry = |value| Entry { value, member, place };
        match json {
            Json::Null => {}
            Json::String(text) => self.entries.extend(self.index_of(text).map(Value::Text).map(entry)),
            Json::Digits(_, text) => self.entries.extend(self.index_of(text).map(Value::Text).map(entry)),
            Json::Bool(_) | Json::Number(_) => {
                self.entries.extend(path.starts_with("/messages/").then(|| entry(Value::Scalar(json))));
            }
            Json::Array(items) => {
                for (index, item) in items.iter().enumerate() {
                    let place = self.step(place, Step::Item(index));
                    let _ = write!(path, "/{index}");
                    self.walk(item, place, member, path);
                    path.truncate(length);
                }
            }
            Json::Object(members) => {
                for (name, value) in members {
                    let place = self.step(place, Step::Member(name, self.index_of(name)));
                    let _ = write!(path, "/{}", escaped(name));
                    let before = self.entries.len();
                    self.walk(value, place, Some(name), path);
                    // A name is shown in its values' paths. One with no value has to stand alone.
                    if let Some(index) = self.index_of(name).filter(|_| self.entries.len() == before) {
                        self.entries.push(Entry { value: Value::Text(index), member: None, place });
                        self.locate(path, before);
                    }
                    path.truncate(length);
                }
            }
        }
        self.locate(path, first);
    }

    fn locate(&mut self, path: &str, first: usize) {
        if let Some(entries) = self.located.get_mut(path) {
            *entries = first..self.entries.len();
        }
    }

    /// A JSON Pointer, in which `shown` gives each name that is one of the request's texts.
    pub(super) fn path(&self, entry: &Entry<'_>, shown: impl Fn(usize) -> String) -> String {
        let step = |place: Option<usize>| self.steps.get(place?);
        let steps: Vec<_> = std::iter::successors(step(entry.place), |(parent, _)| step(*parent)).collect();
        let spelt = steps.into_iter().rev().map(|(_, step)| match *step {
            Step::Member(name, text) => format!("/{}", escaped(&text.map_or_else(|| name.into(), &shown))),
            Step::Item(index) => format!("/{index}"),
        });
        spelt.collect()
    }
}
