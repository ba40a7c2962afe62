//! JSON that borrows its strings, bounds its depth and refuses repeated names.
//!
//! With a repeated name, we could read one value while the next parser reads the other.

use std::borrow::Cow;
use std::cell::Cell;
use std::fmt;

use serde::de::{DeserializeSeed, Error, MapAccess, SeqAccess, Visitor};
use serde_json::{Number, Value};

use super::Refusal;
use crate::gather::Gather;

/// Decisions spell out paths, so long names could make a small request's decision huge.
const MAX_PATH_BYTES: usize = 1024;
/// A number this large could be a card's.
const LONG_NUMBER: u64 = 100_000_000_000;

#[derive(Debug)]
pub(crate) enum Json<'a> {
    Null,
    Bool(bool),
    Number(Number),
    /// A long whole number, with its digits.
    Digits(u64, String),
    String(Cow<'a, str>),
    Array(Vec<Json<'a>>),
    Object(Vec<(Cow<'a, str>, Json<'a>)>),
}

impl<'a> Json<'a> {
    pub(crate) fn from_bytes(bytes: &'a [u8], max_depth: u8) -> Result<Self, Refusal> {
        Self::parse(super::utf8(bytes)?.trim_start_matches('\u{feff}'), max_depth)
    }

    pub(crate) fn parse(text: &'a str, max_depth: u8) -> Result<Self, Refusal> {
        let past_limit = Cell::new(false);
        let mut deserializer = serde_json::Deserializer::from_str(text);
        deserializer.disable_recursion_limit();
        let parsed =
            Reader { depth: 0, path_bytes: 0, max_depth, past_limit: &past_limit }.deserialize(&mut deserializer);
        parsed.and_then(|json| deserializer.end().map(|()| json)).map_err(|error| {
            if past_limit.get() {
                Refusal::too_large(format!("The request has {error}."))
            } else {
                Refusal::invalid(format!("The request is not valid JSON: {error}."))
            }
        })
    }

    /// A member of an object, unless it is null.
    pub(crate) fn get(&self, name: &str) -> Option<&Self> {
        let Self::Object(members) = self else { return None };
        members.iter().find(|(key, value)| key == name && !matches!(value, Self::Null)).map(|(_, value)| value)
    }

    pub(crate) fn as_str(&self) -> Option<&str> {
        match self {
            Self::String(text) => Some(text),
            _ => None,
        }
    }

    pub(crate) fn to_value(&self) -> Value {
        match self {
            Self::Null => Value::Null,
            Self::Bool(value) => Value::Bool(*value),
            Self::Number(number) => Value::Number(number.clone()),
            Self::Digits(number, _) => Value::from(*number),
            Self::String(text) => Value::from(text.as_ref()),
            Self::Array(items) => items.iter().map(Self::to_value).collect(),
            Self::Object(members) => {
                Value::Object(members.iter().map(|(name, value)| (name.to_string(), value.to_value())).gather())
            }
        }
    }
}

#[derive(Clone, Copy)]
struct Reader<'f> {
    depth: u8,
    path_bytes: usize,
    max_depth: u8,
    past_limit: &'f Cell<bool>,
}

impl Reader<'_> {
    fn deeper<E: Error>(self) -> Result<Self, E> {
        if self.depth == self.max_depth {
            return Err(self.limit(format!("more than {} levels of nesting (`limits.nesting`)", self.max_depth)));
        }
        Ok(Self { depth: self.depth + 1, ..self })
    }

    fn limit<E: Error>(self, message: String) -> E {
        self.past_limit.set(true);
        E::custom(message)
    }
}

impl<'a> DeserializeSeed<'a> for Reader<'_> {
    type Value = Json<'a>;

    fn deserialize<D: serde::Deserializer<'a>>(self, deserializer: D) -> Result<Json<'a>, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'a> Visitor<'a> for Reader<'_> {
    type Value = Json<'a>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("JSON")
    }

    fn visit_unit<E>(self) -> Result<Json<'a>, E> {
        Ok(Json::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Json<'a>, E> {
        Ok(Json::Bool(value))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Json<'a>, E> {
        Ok(Json::Number(value.into()))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Json<'a>, E> {
        Ok(if value < LONG_NUMBER { Json::Number(value.into()) } else { Json::Digits(value, value.to_string()) })
    }

    fn visit_f64<E>(self, value: f64) -> Result<Json<'a>, E> {
        Ok(Number::from_f64(value).map_or(Json::Null, Json::Number))
    }

    fn visit_borrowed_str<E>(self, text: &'a str) -> Result<Json<'a>, E> {
        Ok(Json::String(Cow::Borrowed(text)))
    }

    fn visit_str<E>(self, text: &str) -> Result<Json<'a>, E> {
        Ok(Json::String(Cow::Owned(text.into())))
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut sequence: A) -> Result<Json<'a>, A::Error> {
        let reader = self.deeper()?;
        std::iter::from_fn(|| sequence.next_element_seed(reader).transpose()).collect::<Result<_, _>>().map(Json::Array)
    }

    fn visit_map<A: MapAccess<'a>>(self, mut map: A) -> Result<Json<'a>, A::Error> {
        let reader = self.deeper()?;
        let mut members = Vec::new();
        while let Some(Json::String(name)) = map.next_key_seed(reader)? {
            let path_bytes = self.path_bytes + name.len();
            if path_bytes > MAX_PATH_BYTES {
                return Err(self.limit(format!("a path whose names add up to more than {MAX_PATH_BYTES} bytes")));
            }
            members.push((name, map.next_value_seed(Reader { path_bytes, ..reader })?));
        }
        let mut names: Vec<&str> = members.iter().map(|(name, _)| name.as_ref()).collect();
        names.sort_unstable();
        names.dedup();
        if names.len() < members.len() {
            return Err(A::Error::custom("an object has two members of one name"));
        }
        Ok(Json::Object(members))
    }
}
