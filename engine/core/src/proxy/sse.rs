//! Server-sent events. Only what is parsed here is ever passed on.

#[derive(Default)]
pub(super) struct Event {
    pub name: Vec<u8>,
    pub data: Vec<u8>,
}

#[derive(Default)]
pub(super) struct Parser {
    line: Vec<u8>,
    event: Event,
    follows_return: bool,
    has_keep_alive: bool,
}

impl Parser {
    /// The events that `bytes` complete.
    pub(super) fn push(&mut self, mut bytes: &[u8]) -> Vec<Event> {
        let mut events = Vec::new();
        let line_len = |bytes: &[u8]| memchr::memchr2(b'\r', b'\n', bytes).map_or(bytes.len(), |at| at + 1);
        while let Some(piece @ [_, ..]) = bytes.split_off(..line_len(bytes)) {
            let follows_return = std::mem::replace(&mut self.follows_return, piece.ends_with(b"\r"));
            match piece.split_last() {
                Some((b'\n', [])) if follows_return => {}
                Some((b'\r' | b'\n', start)) => {
                    self.line.extend(start);
                    events.extend(self.end_line());
                }
                _ => self.line.extend(piece),
            }
        }
        events
    }

    /// Some servers leave out the last blank line.
    pub(super) fn finish(&mut self) -> Vec<Event> {
        self.push(b"\n\n\n")
    }

    /// Whether a comment or a ping has come since the last call.
    pub(super) fn take_keep_alive(&mut self) -> bool {
        std::mem::take(&mut self.has_keep_alive)
    }

    fn end_line(&mut self) -> Option<Event> {
        let line = self.line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&self.line);
        if line.is_empty() {
            return Some(std::mem::take(&mut self.event)).filter(|event| !event.data.is_empty());
        }
        if let Some(name) = line.strip_prefix(b"event:") {
            self.event.name = name.trim_ascii().into();
            self.has_keep_alive |= matches!(name.trim_ascii(), b"ping" | b"keepalive");
        } else if line.starts_with(b":") {
            self.has_keep_alive = true;
        } else if let Some(data) = line.strip_prefix(b"data:") {
            // The data is JSON, where a space does what a line break did.
            self.event.data.extend((!self.event.data.is_empty()).then_some(b' '));
            self.event.data.extend(data.trim_ascii());
        }
        self.line.clear();
        None
    }
}

pub(super) fn write(out: &mut String, name: &str, data: &str) {
    if !name.is_empty() {
        out.extend(["event: ", name, "\n"]);
    }
    out.extend(["data: ", data, "\n\n"]);
}
