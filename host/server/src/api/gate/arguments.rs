//! A call's arguments in one spelling, and the hash that Python clients compute of them.
//!
//! That hash is over `json.dumps(arguments, sort_keys=True, separators=(",", ":"))`, which is not RFC 8785.

use std::collections::BTreeMap;
use std::fmt::{self, Write};

use serde::de::{DeserializeSeed, Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;
use serde_json::{Map, Value};
use sha2::{Digest, Sha256};

/// As Python writes them, but with text beyond ASCII left as it is, for models and reviewers to read.
pub(super) struct Arguments(String);

impl Arguments {
    /// `json` is valid JSON.
    pub fn read(json: &str) -> Result<Self, String> {
        if !json.trim_start().starts_with('{') {
            return Err("`arguments` must be an object".into());
        }
        let mut writer = Writer { text: String::with_capacity(json.len()), unread: json };
        let written = writer.deserialize(&mut serde_json::Deserializer::from_str(json));
        written.map(|()| Self(writer.text)).map_err(|error| format!("`arguments` cannot be used: {error}"))
    }

    pub fn text(&self) -> &str {
        &self.0
    }

    pub fn hash(&self) -> String {
        let mut ascii = String::with_capacity(self.0.len());
        for character in self.0.chars() {
            if character < '\x7f' {
                ascii.push(character);
            } else {
                character.encode_utf16(&mut [0; 2]).iter().for_each(|unit| _ = write!(ascii, "\\u{unit:04x}"));
            }
        }
        format!("sha256:{}", hex::encode(Sha256::digest(ascii)))
    }
}

/// Reads a `context`. A map would drop the first of two members of one name, which would then pass unread.
pub(in crate::api) fn whole_object<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Map<String, Value>>, D::Error> {
    let Some(json) = Option::<Box<RawValue>>::deserialize(from)? else { return Ok(None) };
    let object = Arguments::read(json.get()).ok().and_then(|object| serde_json::from_str(object.text()).ok());
    object.map(Some).ok_or_else(|| D::Error::custom("invalid value, expected a plain object that repeats no name"))
}

struct Writer<'a> {
    text: String,
    /// The JSON after the last number. The parser rounds a long integer, so each number is looked up here.
    unread: &'a str,
}

impl<'a> Writer<'a> {
    fn next_number(&mut self) -> Option<&'a str> {
        let (mut in_string, mut is_escaped) = (false, false);
        let start = self.unread.bytes().position(|byte| {
            in_string ^= byte == b'"' && !is_escaped;
            is_escaped = byte == b'\\' && !is_escaped;
            !in_string && (byte == b'-' || byte.is_ascii_digit())
        })?;
        let rest = self.unread.get(start..)?;
        let length = rest.find(|it| !matches!(it, '0'..='9' | '-' | '+' | '.' | 'e' | 'E'))?;
        let (number, unread) = rest.split_at_checked(length)?;
        self.unread = unread;
        Some(number)
    }

    fn number<E: Error>(&mut self, value: f64) -> Result<(), E> {
        match self.next_number().ok_or_else(|| E::custom("a number cannot be read"))? {
            "-0" => self.text.push('0'),
            float if float.contains(['.', 'e', 'E']) => self.text.push_str(&python_float(value)),
            integer => self.text.push_str(integer),
        }
        Ok(())
    }

    fn value<E>(&mut self, value: impl Into<Value>) -> Result<(), E> {
        self.text.push_str(&value.into().to_string());
        Ok(())
    }

    /// Ends a list or an object, each of whose items was followed by a comma.
    fn close<E>(&mut self, bracket: char) -> Result<(), E> {
        if self.text.ends_with(',') {
            self.text.pop();
        }
        self.text.push(bracket);
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for &mut Writer<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &mut Writer<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("JSON")
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        self.value(Value::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<(), E> {
        self.value(value)
    }

    fn visit_str<E>(self, value: &str) -> Result<(), E> {
        self.value(value)
    }

    fn visit_i64<E: Error>(self, value: i64) -> Result<(), E> {
        self.number(value as f64)
    }

    fn visit_u64<E: Error>(self, value: u64) -> Result<(), E> {
        self.number(value as f64)
    }

    fn visit_f64<E: Error>(self, value: f64) -> Result<(), E> {
        self.number(value)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        self.text.push('[');
        while items.next_element_seed(&mut *self)?.is_some() {
            self.text.push(',');
        }
        self.close(']')
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        // UTF-8 sorts by code point, as Python does.
        let (start, mut members) = (self.text.len(), BTreeMap::new());
        while let Some(name) = map.next_key::<String>()? {
            map.next_value_seed(&mut *self)?;
            // We would judge one value, and the tool might read the other.
            if members.insert(name, self.text.split_off(start)).is_some() {
                return Err(A::Error::custom("an object has two members of one name"));
            }
        }
        self.text.push('{');
        for (name, value) in members {
            self.value(name)?;
            self.text.extend([":", &value, ","]);
        }
        self.close('}')
    }
}

/// Python's `repr`. The digits are `serde_json`'s, which break a tie as Python does and the standard library does not.
fn python_float(value: f64) -> String {
    let shortest = Value::from(value).to_string();
    let sign = if value.is_sign_negative() { "-" } else { "" };
    if let Some((digits, exponent)) = shortest.split_once('e') {
        format!("{digits}e{:+03}", exponent.parse::<i32>().unwrap_or_default())
    } else if let Some(digits) = shortest.trim_start_matches('-').strip_prefix("0.0000") {
        let (first, rest) = digits.split_at_checked(1).unwrap_or_default();
        format!("{sign}{first}{}{rest}e-05", if rest.is_empty() { "" } else { "." })
    } else {
        shortest
    }
}

#[cfg(test)]
mod tests {
    use super::Arguments;

    #[test]
    fn the_hash_is_the_one_that_python_computes() {
        let arguments = Arguments::read("{\"d\": 0.00001, \"c\": 1E16, \"b\": 1.00, \"a\": \"é😀\x7f\"}").unwrap();
        assert_eq!(arguments.hash(), "sha256:1431471a4cc82062f72f877a17c837d340594ab5e26c4478d9df9012e6a9ae02");
    }

    #[test]
    fn values_are_spelled_as_python_spells_them() {
        for (given, spelled) in [
            (
                "[123456789012345678901234567890, -9223372036854775809, -0, -0.0]",
                "[123456789012345678901234567890,-9223372036854775809,0,-0.0]",
            ),
            (
                "[1e15, 1e16, 1.5e300, 0.0001, -0.000015, 1e-7, 5e-324]",
                "[1000000000000000.0,1e+16,1.5e+300,0.0001,-1.5e-05,1e-07,5e-324]",
            ),
            ("2.98023223876953125e-8", "2.9802322387695312e-08"),
            (
                r#"["1 \" 2", "\\", 3, true, null, [], {}, "\/\u0008\u001F"]"#,
                r#"["1 \" 2","\\",3,true,null,[],{},"/\b\u001f"]"#,
            ),
            (r#"{"😀": 1, "\uffff": {"b": 2, "a": 3}, "Z": 4}"#, "{\"Z\":4,\"\u{ffff}\":{\"a\":3,\"b\":2},\"😀\":1}"),
        ] {
            let arguments = Arguments::read(&format!("{{\"x\": {given}}}")).unwrap();
            assert_eq!(arguments.text(), format!("{{\"x\":{spelled}}}"));
        }
    }
}
