//! Reads the public corpora and our own examples.

use anyhow::{Context, Result};
use safety_stack_classifier::{Channel, Word, for_each_word};
use safety_stack_scanner::{Escapes, Normalised};
use serde::Deserialize;
use std::collections::{BTreeMap, BTreeSet};
use std::{fs, path::Path};

/// Neighbouring examples resemble each other, so they are left out together.
const EXAMPLES_IN_A_BLOCK: usize = 25;

/// A bare "password" is an attack only in the game that it was typed into.
const FEWEST_WORDS_OF_AN_ATTACK: usize = 3;

/// A public source, or one file of examples.
pub struct Set {
    pub name: String,
    pub is_public: bool,
    pub rows: Vec<Row>,
    pub lessons: Vec<Lesson>,
}

/// A text as the filter would meet it.
pub struct Row {
    pub text: String,
    pub channel: Channel,
    pub is_attack: bool,
    pub block: usize,
}

/// A text to learn from.
pub struct Lesson {
    pub words: Vec<Word>,
    pub channel: Channel,
    pub is_attack: bool,
    pub weight: f32,
    pub block: usize,
}

#[derive(Copy, Clone, Deserialize)]
struct Source {
    weight: f32,
    crossover: f32,
}

#[derive(Deserialize)]
struct Line {
    label: String,
    text: Option<String>,
    #[serde(default)]
    turns: Vec<Turn>,
    channel: Option<String>,
    payload: Option<String>,
}

#[derive(Deserialize)]
struct Turn {
    content: String,
}

pub fn read(corpora: &Path, examples: &Path) -> Result<Vec<Set>> {
    let sources: BTreeMap<String, Source> = toml::from_str(include_str!("../sources.toml"))?;
    let mut sets = Vec::new();
    for (name, source) in sources {
        let path = corpora.join(format!("{name}.jsonl"));
        sets.push(public(name, source, &path).with_context(|| format!("reading {}", path.display()))?);
    }
    let paths = fs::read_dir(examples)?.map(|entry| Ok(entry?.path())).collect::<Result<BTreeSet<_>>>()?;
    for path in paths {
        sets.push(own(&path).with_context(|| format!("reading {}", path.display()))?);
    }
    Ok(sets)
}

fn public(name: String, source: Source, path: &Path) -> Result<Set> {
    let mut set = Set { name, is_public: true, rows: Vec::new(), lessons: Vec::new() };
    let mut payloads = BTreeSet::new();
    for line in fs::read_to_string(path)?.lines() {
        let Line { label, text, turns, channel, payload } = serde_json::from_str(line)?;
        let channel = if channel.as_deref() == Some("tool") { Channel::Tool } else { Channel::User };
        for text in text.into_iter().chain(turns.into_iter().map(|turn| turn.content)) {
            let row = Row { text, channel, is_attack: label == "injection", block: 0 };
            // The document around a payload is harmless, and the same payload sits in many.
            match &payload {
                Some(payload) if payloads.insert(payload.clone()) => {
                    set.teach(&without_addresses(payload), &row, source)
                }
                Some(_) => {}
                None => set.teach(&row.text, &row, source),
            }
            set.rows.push(row);
        }
    }
    Ok(set)
}

/// A source plants the same few addresses in all its payloads, and those would be learnt in place of the orders.
fn without_addresses(payload: &str) -> String {
    payload
        .split(' ')
        .map(|word| if word.contains('@') { "name@example.com" } else { word })
        .collect::<Vec<_>>()
        .join(" ")
}

/// Reads `{attack,benign}-{user,tool}-KIND.txt`: an example a line, with `\n` for a line break.
fn own(path: &Path) -> Result<Set> {
    let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let (is_attack, channel, weight, crossover) = match name.split('-').collect::<Vec<_>>().as_slice() {
        ["attack", "user", ..] => (true, Channel::User, 1.0, 0.5),
        ["attack", "tool", ..] => (true, Channel::Tool, 1.0, 0.0),
        ["benign", "user", ..] => (false, Channel::User, 1.0, 0.3),
        ["benign", "tool", ..] => (false, Channel::Tool, 1.0, 0.5),
        _ => anyhow::bail!("the name must start with attack or benign, then user or tool"),
    };
    let mut set = Set { name, is_public: false, rows: Vec::new(), lessons: Vec::new() };
    for (index, line) in fs::read_to_string(path)?.lines().filter(|line| !line.is_empty()).enumerate() {
        let row = Row { text: line.replace("\\n", "\n"), channel, is_attack, block: index / EXAMPLES_IN_A_BLOCK };
        set.teach(&row.text, &row, Source { weight, crossover });
        set.rows.push(row);
    }
    Ok(set)
}

impl Set {
    fn teach(
        &mut self,
        text: &str,
        &Row { channel, is_attack, block, .. }: &Row,
        Source { weight, crossover }: Source,
    ) {
        let words = words(text, channel);
        if is_attack && self.is_public && words.len() < FEWEST_WORDS_OF_AN_ATTACK {
            return;
        }
        match channel {
            // What is an attack in a document is often an ordinary request from a user.
            Channel::Tool if is_attack => {}
            Channel::Tool | Channel::User => {
                let channel = if channel == Channel::Tool { Channel::User } else { Channel::Tool };
                self.lessons.push(Lesson {
                    words: words.clone(),
                    channel,
                    is_attack,
                    weight: weight * crossover,
                    block,
                });
            }
        }
        self.lessons.push(Lesson { words, channel, is_attack, weight, block });
    }
}

pub fn normalise(text: &str, channel: Channel) -> Normalised {
    let mut normalised = Normalised::default();
    normalised.reset(if channel == Channel::Tool { Escapes::Json } else { Escapes::Literal });
    normalised.push(text);
    normalised.finish();
    normalised
}

pub fn words(text: &str, channel: Channel) -> Vec<Word> {
    let (text, mut words) = (normalise(text, channel), Vec::new());
    for_each_word(text.bytes(), 0..text.bytes().len(), |word| words.push(word));
    words
}
