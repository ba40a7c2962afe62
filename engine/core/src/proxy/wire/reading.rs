//! What one event or one whole answer holds. Whatever a reader does not take is judged all the same.

use crate::proxy::node::{Node, Object};

/// Members that servers fill with ids and keywords, and that no model writes.
const METADATA: [&str; 23] = [
    "call_id",
    "fingerprint",
    "finish_reason",
    "format",
    "id",
    "inference_geo",
    "item_id",
    "model",
    "native_finish_reason",
    "obfuscation",
    "object",
    "phase",
    "provider",
    "reason",
    "request_id",
    "role",
    "service_tier",
    "severity",
    "speed",
    "status",
    "stop_reason",
    "system_fingerprint",
    "type",
];
const MAX_METADATA_BYTES: usize = 256;
/// Only the provider can read these, or write them.
const SEALED: [&str; 3] = ["signature", "thought_signature", "encrypted_content"];
/// The fields in which chat completions give reasoning. Some servers fill several.
const REASONING: [&str; 4] = ["reasoning_content", "reasoning", "reasoning.text", "reasoning.summary"];

/// Names one text of an answer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Key {
    /// Alternative answers are written side by side.
    pub choice: u64,
    pub item: u64,
    pub part: u64,
    /// The API's own word for it.
    pub field: &'static str,
}

impl Key {
    /// Whether the texts that came before it may still go on.
    pub(crate) fn is_beside_others(self) -> bool {
        REASONING.contains(&self.field)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Prose,
    /// Reasoning that the client sends back under a signature, which an edit would void.
    Signed,
    /// That of a tool call, whose arguments have the same key.
    Name,
    Arguments,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum How {
    /// More of the text.
    Delta,
    /// The same, in an event where clients do not look for text.
    Start,
    /// All of the text, perhaps not for the first time.
    Whole,
    /// All of it, as JSON that is not in a string.
    Json,
}

pub(crate) enum Mark {
    Start,
    /// That of the block or item with this index.
    Open(u64, Item),
    Close(u64),
}

/// What a client knows a response's item by.
#[derive(Default)]
pub(crate) struct Item {
    pub kind: String,
    pub id: String,
}

pub(crate) struct Piece<'a> {
    pub key: Key,
    pub kind: Kind,
    pub how: How,
    pub text: String,
    pub node: Node<'a>,
    /// The id of its call or item, if the event gives one.
    pub owner: String,
}

impl Piece<'_> {
    pub(crate) fn is_whole(&self) -> bool {
        matches!(self.how, How::Whole | How::Json)
    }
}

#[derive(Default)]
pub(crate) struct Reading<'a> {
    pub pieces: Vec<Piece<'a>>,
    /// Strings that have no known meaning, each with the names that lead to it.
    pub others: Vec<(String, String)>,
    /// Those values among them that report the upstream's failure.
    pub errors: Vec<Node<'a>>,
    /// The alternative answers that it speaks of.
    pub choices: Vec<u64>,
    pub has_unread: bool,
    /// Whether it holds reasoning that the provider has encrypted.
    pub has_sealed_part: bool,
    /// Whether it spells the text again, token by token, where no edit can be made.
    pub has_tokens: bool,
    /// The texts that are complete once it has been sent.
    pub ends: Vec<Key>,
    pub mark: Option<Mark>,
    /// Whether it tells the client that the answer is complete.
    pub is_final: bool,
    /// Whether it says nothing besides its pieces.
    pub is_bare: bool,
    pub id: String,
    pub model: String,
    pub created: u64,
    pub sequence: Option<Node<'a>>,
    /// The random characters with which OpenAI hides an event's length.
    pub padding: Option<Node<'a>>,
    /// For the pieces that follow.
    pub(super) owner: String,
}

impl<'a> Reading<'a> {
    /// That of `[DONE]`.
    pub(crate) fn ending() -> Self {
        Self { is_final: true, ..Self::default() }
    }

    pub(super) fn piece(&mut self, key: Key, kind: Kind, how: How, node: Node<'a>) {
        let (how, text) = match node.text() {
            Some(text) => (how, text),
            None if node.is_empty() => return,
            None if kind == Kind::Arguments => (How::Json, node.0.into()),
            None => return self.has_unread = true,
        };
        if !text.is_empty() {
            self.pieces.push(Piece { key, kind, how, text, node, owner: self.owner.clone() });
        }
    }

    /// Names a call whose type says what its tool is.
    pub(super) fn name(&mut self, key: Key, tool: &str) {
        let (text, owner) = (tool.into(), self.owner.clone());
        self.pieces.push(Piece { key, kind: Kind::Name, how: How::Whole, text, node: Node(""), owner });
    }

    pub(super) fn object(&mut self, path: &str, node: Node<'a>) -> Object<'a> {
        node.object().unwrap_or_else(|| {
            self.other(path, node);
            Object::default()
        })
    }

    /// The objects of a list, each with its position.
    pub(super) fn objects(&mut self, path: &str, node: Node<'a>) -> Vec<(u64, Object<'a>)> {
        let Some(items) = node.items() else {
            self.other(path, node);
            return Vec::new();
        };
        (0..).zip(items).map(|(position, item)| (position, self.object(path, item))).collect()
    }

    pub(super) fn tokens(&mut self, node: Node<'a>) {
        let has_any = |lists: Object<'a>| lists.rest().any(|(_, list)| !list.is_empty());
        self.has_tokens |= node.object().map_or(!node.is_empty(), has_any);
    }

    pub(super) fn sealed(&mut self, path: &str, node: Node<'a>) {
        if is_keyword(node) {
            self.has_sealed_part |= !node.is_empty();
        } else {
            self.other(path, node);
        }
    }

    pub(super) fn rest(&mut self, path: &str, object: Object<'a>) {
        for (name, value) in object.rest() {
            if !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') {
                self.others.push((format!("{path}/"), format!("{name}\n")));
            }
            let is_short = value.0.len() <= MAX_METADATA_BYTES;
            let is_metadata = match name.as_str() {
                "model" | "provider" => is_short && value.0.starts_with('"'),
                name if SEALED.contains(&name) => is_keyword(value),
                // Gateways pack their own state into ids.
                name => METADATA.contains(&name) && (is_short || name.ends_with("id")) && is_keyword(value),
            };
            self.padding = if is_metadata && name == "obfuscation" { Some(value) } else { self.padding };
            self.has_sealed_part |= is_metadata && name == "encrypted_content";
            if name == "error" {
                self.error(&format!("{path}/{name}"), value);
            } else if !is_metadata && value.0.contains('"') {
                self.other(&format!("{path}/{name}"), value);
            }
        }
    }

    pub(super) fn error(&mut self, path: &str, node: Node<'a>) {
        let earlier = self.errors.len();
        self.other(path, node);
        // One error may hold another.
        self.errors.truncate(earlier);
        self.errors.extend((!node.is_empty()).then_some(node));
    }

    pub(super) fn other(&mut self, path: &str, node: Node<'a>) {
        if let Some(object) = node.object() {
            self.rest(path, object);
        }
        node.items().into_iter().flatten().for_each(|item| self.other(path, item));
        self.others.extend(node.text().filter(|text| !text.is_empty()).map(|text| (path.into(), text)));
    }
}

/// Whether it is a string that can hold neither a sentence nor an address.
fn is_keyword(node: Node<'_>) -> bool {
    let is_plain = |text: &str| text.bytes().all(|byte| byte.is_ascii_graphic() && !matches!(byte, b'@' | b'\\'));
    // Some encoders escape the `/`, `+` and `=` of base64.
    node.0.starts_with('"') && (is_plain(node.0) || node.text().is_some_and(|text| is_plain(&text)))
}
