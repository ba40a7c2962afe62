//! Changes JSON as a tree, since most changes to its bytes get no further than the JSON reader.

use fastrand::Rng;
use serde_json::{Deserializer, Value, json};

use crate::input::SEPARATOR;

/// Grafts parts of the seeds' JSON onto inputs.
pub struct Mutator {
    members: Vec<(String, Value)>,
}

impl Mutator {
    /// Gathers the members of every object in `seeds`.
    pub fn new(seeds: &[Vec<u8>]) -> Self {
        let extremes = json!({"a": null, "b": true, "c": -1, "d": u64::MAX, "e": 1e308, "f": [], "g": {}, "h": 0});
        let roots = seeds.iter().flat_map(|seed| lines(seed)).filter_map(|line| Some(object_in(line)?.1));
        let (mut open, mut members) = (Vec::from_iter(roots.chain([extremes])), Vec::new());
        while let Some(mut value) = open.pop() {
            members.extend(value.as_object().cloned().into_iter().flatten());
            open.extend(children(&mut value).into_iter().map(Value::take));
        }
        members.sort_by_cached_key(|(name, value)| (name.clone(), value.to_string()));
        members.dedup();
        Self { members }
    }

    /// Changes one line's JSON. Strings, and now and then the whole input, are left to `mutate_bytes`.
    pub fn mutate(&self, input: &[u8], seed: u64, mut mutate_bytes: impl FnMut(&mut Vec<u8>)) -> Vec<u8> {
        let mut random = Rng::with_seed(seed);
        let mut lines = Vec::from_iter(lines(input).map(Vec::from));
        let candidates = Vec::from_iter(lines.iter_mut().filter(|line| line.contains(&b'{')));
        if let Some(line) = random.choice(candidates).filter(|_| random.u8(..4) > 0)
            && let Some((span, mut value)) = object_in(line)
        {
            self.change(&mut value, &mut random, &mut mutate_bytes);
            line.splice(span, value.to_string().into_bytes());
            return lines.concat();
        }
        let mut bytes = input.to_vec();
        mutate_bytes(&mut bytes);
        bytes
    }

    fn change(&self, value: &mut Value, random: &mut Rng, mutate_bytes: &mut impl FnMut(&mut Vec<u8>)) {
        if let Some(child) = random.choice(children(value)).filter(|_| random.u8(..5) > 0) {
            return self.change(child, random, mutate_bytes);
        }
        let (name, graft) = self.members[random.usize(..self.members.len())].clone();
        match (value, random.u8(..6)) {
            (Value::Object(members), 0) => members.retain(|_, _| random.u8(..4) > 0),
            (Value::Object(members), 2..) => drop(members.insert(name, graft)),
            (Value::Array(items), 0) => random.shuffle(items),
            (Value::Array(items), 2) => items.extend(random.choice(items.clone())),
            (Value::Array(items), 3..) => items.extend(graft.as_array().cloned().unwrap_or(vec![graft])),
            (Value::Number(number), 2..) => *number = (u64::MAX >> random.u8(..64)).into(),
            (Value::String(text), 0) => text.push_str(graft.as_str().unwrap_or(&name)),
            (Value::String(text), 2..) => {
                let mut bytes = std::mem::take(text).into_bytes();
                mutate_bytes(&mut bytes);
                *text = String::from_utf8_lossy(&bytes).into();
            }
            (value, _) => *value = graft,
        }
    }
}

fn lines(input: &[u8]) -> impl Iterator<Item = &[u8]> {
    input.split_inclusive(|byte| matches!(*byte, b'\n' | SEPARATOR))
}

fn object_in(line: &[u8]) -> Option<(std::ops::Range<usize>, Value)> {
    let start = line.iter().position(|byte| *byte == b'{')?;
    let mut values = Deserializer::from_slice(&line[start..]).into_iter();
    let value = values.next()?.ok()?;
    Some((start..start + values.byte_offset(), value))
}

fn children(value: &mut Value) -> Vec<&mut Value> {
    match value {
        Value::Array(items) => items.iter_mut().collect(),
        Value::Object(members) => members.values_mut().collect(),
        _ => Vec::new(),
    }
}
