//! The upstream's events, in order, each held until the texts in it have been checked.
//!
//! An event goes out as it came, but for the holes where its texts stood.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;

use safety_stack_scanner::order;

use super::answer::Answer;
use super::run::Run;
use super::wire::{self, How, Kind, Mark, Progress, Reading};
use super::{sse, upstream_error};
use crate::Engine;
use crate::request::{Api, Json, json_string, replaced};

enum Fill {
    /// The channel's output that has not been sent yet.
    Next(usize),
    /// As much of that as the event had, so that it stays with its log-probabilities.
    Share(usize, usize),
    /// Nothing. The channel's output follows in deltas.
    Later(usize),
    Whole(usize),
    Json(usize),
    Sequence,
}

struct Frame {
    /// `None` for an answer that is not a stream.
    name: Option<String>,
    data: String,
    holes: Vec<(Range<usize>, Fill)>,
    /// The channels that must be closed first.
    ends: Vec<usize>,
    awaits_decision: bool,
    mark: Option<Mark>,
    choices: Vec<u64>,
    is_bare: bool,
}

pub(super) struct Frames<'a> {
    engine: &'a Engine,
    api: Api,
    queue: VecDeque<Frame>,
    /// That of the last event.
    run: Option<Run>,
    /// For each channel that the client has seen begin, and has not seen all of, how much it has been sent.
    sent: BTreeMap<usize, usize>,
    finished: BTreeMap<usize, usize>,
    /// For each channel, how many waiting events will take a share of it.
    shares: BTreeMap<usize, usize>,
    pub has_text: bool,
    /// The upstream's id for the answer.
    pub id: Option<String>,
}

impl<'a> Frames<'a> {
    pub(super) fn new(engine: &'a Engine, api: Api) -> Self {
        let (queue, run, sent, finished, shares) = Default::default();
        Self { engine, api, queue, run, sent, finished, shares, has_text: false, id: None }
    }

    /// Takes in an event with this name, or else a whole answer. An error says what is wrong with it.
    pub(super) fn add(
        &mut self,
        name: Option<Vec<u8>>,
        data: Vec<u8>,
        answer: &mut Answer<'_>,
        progress: &mut Progress,
    ) -> Result<(), &'static str> {
        const MALFORMED: &str = "its answer is not valid JSON or Unicode";
        let is_word = |name: &String| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte));
        let name = name.map(|name| String::from_utf8(name).ok().filter(is_word).ok_or(MALFORMED)).transpose()?;
        let data = String::from_utf8(data).map_err(|_| MALFORMED)?;
        if let (Some(run), Some(last)) = (&mut self.run, self.queue.back())
            && last.name == name
            && run.extend(&last.data, &data).is_some()
        {
            return Ok(());
        }
        self.add_run(answer)?;
        let data = upstream_error::filtered_within(self.engine, self.api, data, name.is_some())
            .ok_or("its message was withheld by a safety check")?;
        let mut reading = Reading::ending();
        if name.is_none() || data != "[DONE]" {
            Json::parse(&data, self.engine.settings.limits.nesting).map_err(|_| MALFORMED)?;
            reading = wire::read(self.api, data.trim(), name.is_some());
        }
        self.run = Run::after(&reading, &data);
        if self.id.is_none() && !reading.id.is_empty() {
            (progress.id, progress.model, progress.created) = (reading.id.clone(), reading.model, reading.created);
            self.id = Some(reading.id);
        }

        let mut holes = Vec::from_iter(reading.sequence.map(|number| (number.span(&data), Fill::Sequence)));
        let mut ends: Vec<_> = reading.ends.iter().filter_map(|key| answer.find(key)).collect();
        let mut awaits_decision = reading.is_final || reading.has_unread || reading.has_tokens;
        let known_channels = answer.channels.len();
        for piece in &reading.pieces {
            let channel = answer.add(piece)?;
            awaits_decision |= matches!(piece.kind, Kind::Name | Kind::Arguments);
            let fill = match piece.how {
                _ if piece.kind == Kind::Name => continue,
                How::Delta if reading.has_tokens => {
                    *self.shares.entry(channel).or_default() += 1;
                    Fill::Share(channel, piece.text.len())
                }
                How::Delta => Fill::Next(channel),
                How::Start => Fill::Later(channel),
                How::Whole => Fill::Whole(channel),
                How::Json => Fill::Json(channel),
            };
            ends.extend(matches!(fill, Fill::Whole(_)).then_some(channel));
            holes.push((piece.node.span(&data), fill));
        }
        order::sort_by_key(&mut holes, |(span, _)| span.start);
        awaits_decision |= !reading.others.is_empty();
        // A text of unknown meaning may come in pieces too.
        reading.others.into_iter().for_each(|(path, text)| answer.others.entry(path).or_default().push_str(&text));
        answer.has_unread |= reading.has_unread;
        answer.has_sealed_part |= reading.has_sealed_part;
        answer.has_tokens |= reading.has_tokens;

        let is_only_text = reading.pieces.iter().all(|piece| piece.kind != Kind::Name) && !reading.pieces.is_empty();
        // A choice's first event also gives its role.
        let is_first = answer.channels.len() > known_channels;
        let is_bare = reading.is_bare && is_only_text && !awaits_decision && !is_first;
        let (mark, choices) = (reading.mark, reading.choices);
        self.queue.push_back(Frame { name, data, holes, ends, awaits_decision, mark, choices, is_bare });
        Ok(())
    }

    /// Gives the answer the texts that were joined to the last event.
    pub(super) fn add_run(&mut self, answer: &mut Answer<'_>) -> Result<(), &'static str> {
        let Some(Run { piece, .. }) = self.run.as_mut().filter(|run| !run.piece.text.is_empty()) else { return Ok(()) };
        answer.add(piece).map(|_| piece.text.clear())
    }

    /// Writes all that may be sent now.
    pub(super) fn emit(&mut self, answer: &Answer<'_>, progress: &mut Progress, is_decided: bool) -> String {
        let mut out = String::new();
        let is_closed = |index: &usize| answer.channels.get(*index).is_some_and(|channel| channel.is_closed);
        let is_ready = |frame: &mut Frame| is_decided || !frame.awaits_decision && frame.ends.iter().all(is_closed);
        while let Some(frame) = self.queue.pop_front_if(is_ready) {
            self.catch_up(&mut out, answer, progress, false);
            self.write(&mut out, frame, answer, progress);
        }
        self.catch_up(&mut out, answer, progress, true);
        out
    }

    /// Writes output that no event is left to carry: that of closed channels, or of all.
    fn catch_up(&mut self, out: &mut String, answer: &Answer<'_>, progress: &mut Progress, is_all: bool) {
        for index in Vec::from_iter(self.sent.keys().copied()) {
            let Some(channel) = answer.channels.get(index).filter(|it| it.is_closed || is_all) else { continue };
            let text = self.unsent(index, answer, if self.has_shares(index) { 0 } else { usize::MAX });
            if !text.is_empty() {
                wire::write_delta(out, self.api, progress, channel.key, &channel.owner, text);
            }
        }
    }

    fn has_shares(&self, index: usize) -> bool {
        self.shares.get(&index).is_some_and(|count| *count > 0)
    }

    fn unsent<'o>(&mut self, index: usize, answer: &'o Answer<'_>, most: usize) -> &'o str {
        let Some(channel) = answer.channels.get(index) else { return "" };
        let from = self.sent.remove(&index).or(self.finished.get(&index).copied()).unwrap_or_default();
        let end = channel.out.floor_char_boundary(from.saturating_add(most));
        let is_finished = channel.is_closed && end == channel.out.len();
        (if is_finished { &mut self.finished } else { &mut self.sent }).insert(index, end);
        self.has_text |= end > from;
        channel.out.get(from..end).unwrap_or_default()
    }

    fn write(&mut self, out: &mut String, frame: Frame, answer: &Answer<'_>, progress: &mut Progress) {
        let whole = |index: usize| answer.channels.get(index).map_or("", |channel| &channel.out);
        let mut says_something = !frame.is_bare || !progress.is_started;
        let mut fills = Vec::new();
        for (span, fill) in frame.holes {
            fills.push((
                span,
                match fill {
                    Fill::Next(index) => {
                        let text = self.unsent(index, answer, usize::MAX);
                        says_something |= !text.is_empty();
                        Some(json_string(text))
                    }
                    Fill::Share(index, len) => {
                        self.shares.entry(index).and_modify(|count| *count -= 1);
                        let most = if self.has_shares(index) { len } else { usize::MAX };
                        Some(json_string(self.unsent(index, answer, most)))
                    }
                    Fill::Later(index) => {
                        self.sent.entry(index).or_insert(self.finished.get(&index).copied().unwrap_or_default());
                        Some(json_string(""))
                    }
                    Fill::Whole(index) => Some(json_string(whole(index))),
                    Fill::Json(index) => Some(whole(index).into()),
                    Fill::Sequence => None,
                },
            ));
        }
        if !says_something {
            return;
        }
        let fills =
            fills.into_iter().map(|(span, json)| (span, json.unwrap_or_else(|| progress.next_number().to_string())));
        let data = replaced(&frame.data, fills);
        match &frame.name {
            Some(name) => sse::write(out, name, &data),
            None => out.push_str(&data),
        }
        progress.choices.extend(frame.choices);
        match frame.mark {
            Some(Mark::Start) => progress.is_started = true,
            Some(Mark::Open(index, item)) => {
                progress.next_item = progress.next_item.max(index).saturating_add(1);
                progress.open.insert(index, item);
            }
            Some(Mark::Close(index)) => _ = progress.open.remove(&index),
            None => {}
        }
    }
}
