//! JSON that is parsed as it is asked for, and knows where each value lies in its text.

use std::collections::BTreeMap;
use std::ops::Range;

use serde_json::value::RawValue;

/// A value of valid JSON. One that is absent is `null`.
#[derive(Clone, Copy)]
pub(super) struct Node<'a>(pub &'a str);

/// The members of an object that have not been taken yet.
#[derive(Default)]
pub(super) struct Object<'a>(BTreeMap<String, &'a RawValue>);

impl<'a> Node<'a> {
    pub(super) fn text(self) -> Option<String> {
        self.0.starts_with('"').then(|| serde_json::from_str(self.0).ok())?
    }

    pub(super) fn index(self) -> Option<u64> {
        self.0.parse().ok()
    }

    pub(super) fn is_empty(self) -> bool {
        let inside = self.0.strip_prefix(['[', '{']).and_then(|rest| rest.strip_suffix([']', '}']));
        matches!(self.0, "null" | "\"\"") || inside.is_some_and(|inside| inside.trim().is_empty())
    }

    pub(super) fn object(self) -> Option<Object<'a>> {
        self.0.starts_with('{').then(|| serde_json::from_str(self.0).ok().map(Object))?
    }

    pub(super) fn items(self) -> Option<Vec<Self>> {
        let items: Vec<&RawValue> = self.0.starts_with('[').then(|| serde_json::from_str(self.0).ok())??;
        Some(items.into_iter().map(|item| Self(item.get())).collect())
    }

    /// Where it lies in `source`, from which it was read.
    pub(super) fn span(self, source: &str) -> Range<usize> {
        let start = self.0.as_ptr().addr().saturating_sub(source.as_ptr().addr());
        start..start + self.0.len()
    }
}

impl<'a> Object<'a> {
    pub(super) fn take(&mut self, name: &str) -> Node<'a> {
        Node(self.0.remove(name).map_or("null", RawValue::get))
    }

    pub(super) fn take_text(&mut self, name: &str) -> String {
        self.take_if(name, |node| node.0.starts_with('"')).and_then(Node::text).unwrap_or_default()
    }

    pub(super) fn take_index(&mut self, name: &str) -> Option<u64> {
        self.take_number(name)?.index()
    }

    pub(super) fn take_number(&mut self, name: &str) -> Option<Node<'a>> {
        self.take_if(name, |node| node.index().is_some())
    }

    /// A member of another type stays, to be checked with the rest.
    fn take_if(&mut self, name: &str, fits: fn(Node<'a>) -> bool) -> Option<Node<'a>> {
        fits(Node(self.0.get(name)?.get())).then(|| self.take(name))
    }

    /// The member stays, to be checked with the rest.
    pub(super) fn peek_text(&self, name: &str) -> String {
        self.0.get(name).and_then(|value| Node(value.get()).text()).unwrap_or_default()
    }

    pub(super) fn rest(self) -> impl Iterator<Item = (String, Node<'a>)> {
        self.0.into_iter().map(|(name, value)| (name, Node(value.get())))
    }
}
