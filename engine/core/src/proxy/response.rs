//! Reads the upstream's response, and passes on what may be passed on.

use std::rc::Rc;

use super::answer::Answer;
use super::frames::Frames;
use super::headers::{header, passed_on, set};
use super::history::{History, Kept};
use super::outlet::Outlet;
use super::prompt::Prompt;
use super::verdict::Bench;
use super::wire::Progress;
use super::{Exchange, Head, RelayCall, RelayReply, sse, upstream_error, wire};
use crate::capabilities::{Calls, WRONG_REPLY};
use crate::case::Case;
use crate::pipeline::{Concluded, Watch};
use crate::policy::Policy;
use crate::{Capabilities, Rejected};

/// After this many reads with nothing to send, a comment keeps the connection from looking idle.
const READS_BETWEEN_SIGNS_OF_LIFE: u32 = 64;

/// Why a response was not read to its end.
pub(super) enum Cut {
    /// The upstream failed, for this reason.
    Failed(String),
    ClientLeft,
    TooLarge,
    /// The answer is sure to be blocked.
    Doomed,
}

impl From<&str> for Cut {
    fn from(cause: &str) -> Self {
        Self::Failed(cause.into())
    }
}

/// How a stream's bytes carry its answer.
pub(super) trait Framing {
    /// Takes the next bytes, or `None` at the end.
    fn take_in(&mut self, bytes: Option<&[u8]>, answer: &mut Answer<'_>, progress: &mut Progress) -> Result<(), Cut>;

    /// Gives all that may be sent now.
    fn release(&mut self, answer: &Answer<'_>, progress: &mut Progress) -> String;
}

/// A chat API's server-sent events.
struct Events<'a, 'e> {
    frames: &'a mut Frames<'e>,
    parser: sse::Parser,
    has_events: bool,
    silent_reads: u32,
}

impl<'a, 'e> Events<'a, 'e> {
    fn new(frames: &'a mut Frames<'e>) -> Self {
        Self { frames, parser: sse::Parser::default(), has_events: false, silent_reads: 0 }
    }
}

impl Framing for Events<'_, '_> {
    fn take_in(&mut self, bytes: Option<&[u8]>, answer: &mut Answer<'_>, progress: &mut Progress) -> Result<(), Cut> {
        for event in bytes.map(|bytes| self.parser.push(bytes)).unwrap_or_else(|| self.parser.finish()) {
            self.frames.add(Some(event.name), event.data, answer, progress)?;
            self.has_events = true;
        }
        self.frames.add_run(answer)?;
        if bytes.is_some() || self.has_events { Ok(()) } else { Err("its stream is empty".into()) }
    }

    fn release(&mut self, answer: &Answer<'_>, progress: &mut Progress) -> String {
        let out = self.frames.emit(answer, progress, false);
        self.silent_reads = if out.is_empty() { self.silent_reads + 1 } else { 0 };
        let is_due = self.parser.take_keep_alive() || self.silent_reads.is_multiple_of(READS_BETWEEN_SIGNS_OF_LIFE);
        if out.is_empty() && is_due { ":\n\n".into() } else { out }
    }
}

impl<C: Capabilities> Exchange<'_, C> {
    /// Relays a response unread.
    pub(super) async fn pass(&self, head: Head, outlet: &mut Outlet<'_, C>) {
        outlet.head = Some(Head { headers: passed_on(head.headers), ..head });
        let mut room = self.room();
        loop {
            match self.next_bytes(&mut room).await {
                Ok(Some(bytes)) => {
                    if !outlet.send(bytes, false).await {
                        return;
                    }
                }
                Ok(None) => {
                    outlet.send(Vec::new(), true).await;
                    return;
                }
                Err(Cut::Failed(cause)) => return outlet.upstream_failed(&cause).await,
                Err(Cut::TooLarge) => return outlet.upstream_failed("its answer is too large").await,
                _ => return,
            }
        }
    }

    /// Relays the upstream's own error, which may quote anything, through the filter.
    pub(super) async fn pass_error(&self, mut head: Head, outlet: &mut Outlet<'_, C>) -> Result<(), Cut> {
        let body = match self.whole_body().await {
            Err(Cut::TooLarge) => return Err("its error is too large".into()),
            body => String::from_utf8_lossy(&body?).into_owned(),
        };
        let body = match upstream_error::filtered(self.engine, &body) {
            Some(masked) => masked,
            None => {
                set(&mut head.headers, "content-type", "application/json");
                let message = "The upstream failed. Its message was withheld by a safety check.";
                wire::error(self.api, head.status, "upstream_error", message, ().into()).to_string()
            }
        };
        outlet.head = Some(Head { headers: passed_on(head.headers), ..head });
        outlet.send(body.into(), true).await;
        Ok(())
    }

    /// Gives the decision on the answer, if there was enough of one to judge.
    pub(super) async fn guard_answer(
        &self,
        head: Head,
        Prompt { body, vault, masks, is_stored, is_weightless }: Prompt,
        outlet: &mut Outlet<'_, C>,
    ) -> Result<Option<Concluded>, Rejected> {
        let kind = header(&head.headers, "content-type").unwrap_or_default().to_ascii_lowercase();
        let is_stream = kind.starts_with("text/event-stream") || kind.is_empty() && outlet.is_stream;
        outlet.head = Some(Head { headers: passed_on(head.headers), ..head });
        outlet.is_stream = is_stream;

        let policy = self.stream_policy().filter(|_| is_stream);
        let watch = policy.as_ref().map(|policy| Watch::new(self.engine, policy, self.options.level));
        let mut answer = Answer::new(watch.as_ref(), &vault, masks);
        let mut frames = Frames::new(self.engine, self.api);
        let mut bench =
            Bench { exchange: self, prompt: &body, watch: watch.as_ref(), case: Case::default(), is_stream };
        bench.case.has_weightless_context = is_weightless;

        let cut = match is_stream {
            true => self.read_stream(&mut bench, &mut answer, &mut Events::new(&mut frames), outlet).await,
            false => self
                .whole_body()
                .await
                .and_then(|body| Ok(frames.add(None, body, &mut answer, &mut outlet.progress)?)),
        };
        let concluded = match cut {
            Err(Cut::Failed(_) | Cut::ClientLeft) if !is_stream => None,
            _ => Some(bench.decide(&mut answer, cut.as_ref().err()).await?),
        };
        concluded.iter().for_each(|concluded| outlet.labels.add(&concluded.decision));
        outlet.has_text = frames.has_text;
        let kept = match concluded.as_ref().is_some_and(|concluded| concluded.decision.decision.stops()) {
            true => outlet.progress.is_started.then(|| Kept::Refused(outlet.previous.clone())),
            false => cut.is_ok().then_some(Kept::Masks(&vault)),
        };
        if let (Some(id), Some(kept)) = (frames.id.as_deref().filter(|_| is_stored), kept)
            && let Err(cause) = History::new(self.engine, self.capabilities).remember(id, kept).await
        {
            outlet.failures.push(format!("A response's masks could not be stored: {cause}."));
        }
        match (cut, concluded.as_ref().map(|concluded| &concluded.decision)) {
            (Err(Cut::ClientLeft), _) => {}
            (_, Some(decision)) if decision.decision.stops() => outlet.refuse(decision).await,
            (Err(Cut::Failed(cause)), _) => outlet.upstream_failed(&cause).await,
            (Err(_), _) => outlet.upstream_failed("its answer was broken off").await,
            (Ok(()), _) => {
                let rest = frames.emit(&answer, &mut outlet.progress, true);
                outlet.send(rest.into(), true).await;
            }
        }
        Ok(concluded)
    }

    /// What a stream is checked against as it arrives. Without it, nothing is released before the decision.
    pub(super) fn stream_policy(&self) -> Option<Rc<Policy>> {
        let requested: Vec<_> = self.options.constitutions.iter().map(String::as_str).collect();
        self.engine.policy_with(&requested).ok().filter(|_| !self.engine.settings.proxy.buffer)
    }

    pub(super) async fn read_stream(
        &self,
        bench: &mut Bench<'_, C>,
        answer: &mut Answer<'_>,
        framing: &mut dyn Framing,
        outlet: &mut Outlet<'_, C>,
    ) -> Result<(), Cut> {
        let mut room = self.room();
        loop {
            let bytes = self.next_bytes(&mut room).await?;
            framing.take_in(bytes.as_deref(), answer, &mut outlet.progress)?;
            if bytes.is_none() {
                return Ok(());
            }
            if bench.watch.is_none() {
                continue;
            }
            // What the models have passed is sent before they are asked about more.
            loop {
                let has_asked = bench.hear_next(answer).await;
                if answer.passages().any(|passage| passage.is_doomed()) {
                    return Err(Cut::Doomed);
                }

                answer.release(false);
                let out = framing.release(answer, &mut outlet.progress);
                if !out.is_empty() && !outlet.send(out.into(), false).await {
                    return Err(Cut::ClientLeft);
                }
                if !has_asked {
                    break;
                }
            }
        }
    }

    async fn whole_body(&self) -> Result<Vec<u8>, Cut> {
        let (mut body, mut room) = (Vec::new(), self.room());
        while let Some(bytes) = self.next_bytes(&mut room).await? {
            body.extend(bytes);
        }
        Ok(body)
    }

    fn room(&self) -> usize {
        self.engine.settings.proxy.response_bytes as usize
    }

    async fn next_bytes(&self, room: &mut usize) -> Result<Option<Vec<u8>>, Cut> {
        match self.capabilities.relay(RelayCall::Read).await {
            RelayReply::Data(bytes) => {
                *room = room.checked_sub(bytes.len()).ok_or(Cut::TooLarge)?;
                Ok(Some(bytes))
            }
            RelayReply::End => Ok(None),
            RelayReply::Failed(cause) => Err(Cut::Failed(cause)),
            RelayReply::TimedOut => Err(Cut::Failed(self.silence())),
            RelayReply::ClientLeft => Err(Cut::ClientLeft),
            _ => Err(WRONG_REPLY.into()),
        }
    }
}
