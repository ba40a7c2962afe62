//! WASI's streams and headers, with a deadline on every wait.

use wasip2::cli::stderr::get_stderr;
use wasip2::clocks::monotonic_clock::{self, Instant};
use wasip2::http::types::{ErrorCode, Fields, HeaderError, IncomingBody, OutgoingBody};
use wasip2::io::poll::{Pollable, poll};
use wasip2::io::streams::{InputStream, OutputStream, StreamError};

const READ_BYTES: u64 = 1 << 16;
const LOG_TIMEOUT_MS: u32 = 1000;

/// Why a transfer stopped.
pub enum Fault {
    TimedOut,
    /// The reason holds no content or key.
    Failed(String),
}

impl From<&str> for Fault {
    fn from(cause: &str) -> Self {
        Self::Failed(cause.into())
    }
}

impl From<ErrorCode> for Fault {
    fn from(code: ErrorCode) -> Self {
        match code {
            ErrorCode::ConnectionRefused => "connection refused".into(),
            ErrorCode::HttpRequestDenied => "the runtime does not allow calls to that host".into(),
            // Only the name, since the details may quote the request.
            code => format!("{code:?}").trim_start_matches("ErrorCode::").split('(').next().unwrap_or_default().into(),
        }
    }
}

impl From<StreamError> for Fault {
    fn from(_: StreamError) -> Self {
        "the connection was broken off".into()
    }
}

pub fn nanoseconds(milliseconds: u32) -> u64 {
    u64::from(milliseconds) * 1_000_000
}

#[derive(Clone, Copy)]
pub struct Deadline(Instant);

impl Deadline {
    pub fn after(milliseconds: u32) -> Self {
        Self(monotonic_clock::now().saturating_add(nanoseconds(milliseconds)))
    }

    pub fn wait_for(self, event: &Pollable) -> Result<(), Fault> {
        let is_ready = poll(&[event, &monotonic_clock::subscribe_instant(self.0)]).contains(&0);
        is_ready.then_some(()).ok_or(Fault::TimedOut)
    }
}

/// A body that is being received. A stream must be dropped before its body, so the fields' order matters.
pub struct Reader {
    stream: InputStream,
    _body: IncomingBody,
}

impl Reader {
    pub fn new(body: Result<IncomingBody, ()>) -> Result<Self, Fault> {
        body.and_then(|body| Ok(Self { stream: body.stream()?, _body: body })).map_err(|()| "it has no body".into())
    }

    /// `None` at the end.
    pub fn next(&self, deadline: Deadline) -> Result<Option<Vec<u8>>, Fault> {
        loop {
            match self.stream.read(READ_BYTES) {
                Ok(bytes) if bytes.is_empty() => deadline.wait_for(&self.stream.subscribe())?,
                Ok(bytes) => return Ok(Some(bytes)),
                Err(StreamError::Closed) => return Ok(None),
                Err(error) => return Err(error.into()),
            }
        }
    }

    /// `None` if it is larger than `limit`.
    pub fn whole(&self, limit: usize, deadline: Deadline) -> Result<Option<Vec<u8>>, Fault> {
        let mut body = Vec::new();
        while let Some(bytes) = self.next(deadline)? {
            if bytes.len() > limit - body.len() {
                return Ok(None);
            }
            body.extend(bytes);
        }
        Ok(Some(body))
    }
}

/// A body that is being sent, with its fields in the same order. Dropping it unfinished breaks it off.
pub struct Writer {
    stream: OutputStream,
    body: OutgoingBody,
}

impl Writer {
    pub fn new(body: Result<OutgoingBody, ()>) -> Result<Self, Fault> {
        body.and_then(|body| Ok(Self { stream: body.write()?, body })).map_err(|()| "it takes no body".into())
    }

    pub fn write(&self, bytes: &[u8], deadline: Deadline) -> Result<(), Fault> {
        write(&self.stream, bytes, deadline)
    }

    pub fn is_closed(&self) -> bool {
        self.stream.check_write().is_err()
    }

    pub fn finish(self) -> Result<(), Fault> {
        drop(self.stream);
        Ok(OutgoingBody::finish(self.body, None)?)
    }
}

fn write(stream: &OutputStream, mut bytes: &[u8], deadline: Deadline) -> Result<(), Fault> {
    while !bytes.is_empty() {
        deadline.wait_for(&stream.subscribe())?;
        let room = usize::try_from(stream.check_write()?).unwrap_or(usize::MAX);
        let (first, rest) = bytes.split_at(room.min(bytes.len()));
        stream.write(first)?;
        bytes = rest;
    }
    // A peer that has all of a stated length may already have closed the stream.
    if stream.flush().is_ok() { deadline.wait_for(&stream.subscribe()) } else { Ok(()) }
}

/// Writes a line to standard error.
pub fn log(line: &str) {
    // There is nowhere else to report a failure.
    let _ = write(&get_stderr(), format!("safety-stack: {line}\n").as_bytes(), Deadline::after(LOG_TIMEOUT_MS));
}

/// Headers as the engine takes them.
pub fn header_pairs(fields: &Fields) -> Vec<(String, String)> {
    let pair = |(name, value): (String, Vec<u8>)| (name.to_ascii_lowercase(), String::from_utf8_lossy(&value).into());
    fields.entries().into_iter().map(pair).collect()
}

/// Headers as WASI takes them, without those that the runtime keeps to itself.
pub fn fields(headers: &[(String, String)], length: Option<usize>) -> Result<Fields, Fault> {
    let fields = Fields::new();
    let length = length.map(|length| ("content-length".into(), length.to_string()));
    for (name, value) in headers.iter().chain(&length) {
        if !matches!(fields.append(name, value.as_bytes()), Ok(()) | Err(HeaderError::Forbidden)) {
            return Err("a header is not valid".into());
        }
    }
    Ok(fields)
}
