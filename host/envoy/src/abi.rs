//! The calls into Envoy: Proxy-Wasm 0.2.1, and the little of WASI that it offers.
//!
//! The Rust SDK does not serve here. It drops the answer to a call once the stream that made it has closed, which
//! would lose the record of a client who leaves, and it panics when Envoy calls back from within a call.

#![expect(unsafe_code, reason = "the ABI passes raw pointers")]

use std::collections::BTreeMap;
use std::ptr::null_mut;

#[link(wasm_import_module = "env")]
unsafe extern "C" {
    fn proxy_log(level: Level, text: *const u8, size: usize) -> u32;
    fn proxy_get_property(path: *const u8, path_size: usize, value: *mut *mut u8, size: *mut usize) -> u32;
    fn proxy_get_header_map_pairs(map: Map, pairs: *mut *mut u8, size: *mut usize) -> u32;
    fn proxy_set_header_map_pairs(map: Map, pairs: *const u8, size: usize) -> u32;
    fn proxy_get_buffer_bytes(buffer: Buffer, start: usize, most: usize, bytes: *mut *mut u8, size: *mut usize) -> u32;
    fn proxy_set_buffer_bytes(buffer: Buffer, start: usize, replaced: usize, bytes: *const u8, size: usize) -> u32;
    fn proxy_send_local_response(
        status: u32,
        details: *const u8,
        details_size: usize,
        body: *const u8,
        body_size: usize,
        headers: *const u8,
        headers_size: usize,
        grpc_status: i32,
    ) -> u32;
    fn proxy_http_call(
        cluster: *const u8,
        cluster_size: usize,
        headers: *const u8,
        headers_size: usize,
        body: *const u8,
        body_size: usize,
        trailers: *const u8,
        trailers_size: usize,
        timeout_ms: u32,
        token: *mut u32,
    ) -> u32;
    fn proxy_define_metric(kind: Metric, name: *const u8, name_size: usize, id: *mut u32) -> u32;
    safe fn proxy_record_metric(id: u32, value: u64) -> u32;
    safe fn proxy_continue_stream(direction: Direction) -> u32;
    safe fn proxy_close_stream(direction: Direction) -> u32;
    safe fn proxy_set_effective_context(context: u32) -> u32;
    safe fn proxy_set_tick_period_milliseconds(period: u32) -> u32;
    safe fn proxy_done() -> u32;
}

#[link(wasm_import_module = "wasi_snapshot_preview1")]
unsafe extern "C" {
    fn clock_time_get(clock: u32, precision: u64, nanoseconds: *mut u64) -> u32;
    fn random_get(bytes: *mut u8, size: usize) -> u32;
    fn environ_sizes_get(count: *mut usize, size: *mut usize) -> u32;
    fn environ_get(starts: *mut *mut u8, text: *mut u8) -> u32;
}

const NO_PAIRS: &[u8] = &[0; 4];
const NO_GRPC_STATUS: i32 = -1;
const WALL_CLOCK: u32 = 0;
const STEADY_CLOCK: u32 = 1;

pub type Headers = Vec<(String, String)>;

#[repr(u32)]
pub enum Level {
    Warning = 3,
    Error = 4,
}

#[repr(u32)]
pub enum Map {
    RequestHeaders = 0,
    RequestTrailers = 1,
    ResponseHeaders = 2,
    ResponseTrailers = 3,
    CallHeaders = 6,
}

#[repr(u32)]
pub enum Buffer {
    Request = 0,
    Response = 1,
    Call = 4,
    Configuration = 7,
}

#[repr(u32)]
pub enum Direction {
    Request = 0,
    Response = 1,
}

#[repr(u32)]
pub enum Metric {
    Counter = 0,
    Histogram = 2,
}

/// Envoy did not do as it was asked.
pub enum Denied {
    BadArgument,
    Otherwise,
}

fn checked(status: u32) -> Result<(), Denied> {
    match status {
        0 => Ok(()),
        2 => Err(Denied::BadArgument),
        _ => Err(Denied::Otherwise),
    }
}

/// Envoy asks for the memory in which it returns bytes. [`received`] takes it back.
#[unsafe(no_mangle)]
extern "C" fn proxy_on_memory_allocate(size: usize) -> *mut u8 {
    Box::into_raw(Box::<[u8]>::new_uninit_slice(size)).cast()
}

fn received(call: impl FnOnce(*mut *mut u8, *mut usize) -> u32) -> Result<Vec<u8>, Denied> {
    let (mut bytes, mut size) = (null_mut(), 0);
    checked(call(&raw mut bytes, &raw mut size))?;
    // SAFETY: Envoy has filled an allocation of exactly this size from `proxy_on_memory_allocate`.
    Ok(if bytes.is_null() { Vec::new() } else { unsafe { Vec::from_raw_parts(bytes, size, size) } })
}

// SAFETY, for each call below: every pointer is to memory of the size given with it, and Envoy keeps none.

pub fn log(level: Level, text: &str) {
    unsafe { proxy_log(level, text.as_ptr(), text.len()) };
}

/// Who made the response or ended the stream, such as `via_upstream` or `stream_idle_timeout`.
pub fn response_details() -> String {
    let path = "response\0code_details";
    let details = received(|value, size| unsafe { proxy_get_property(path.as_ptr(), path.len(), value, size) });
    // What follows in braces may name the operator's addresses.
    details.unwrap_or_default().into_iter().map(char::from).take_while(|&next| next != '{').collect()
}

pub fn headers(map: Map) -> Result<Headers, Denied> {
    decode(&received(|pairs, size| unsafe { proxy_get_header_map_pairs(map, pairs, size) })?).ok_or(Denied::Otherwise)
}

pub fn set_headers(map: Map, headers: &[(String, String)]) -> Result<(), Denied> {
    let pairs = encode(headers);
    checked(unsafe { proxy_set_header_map_pairs(map, pairs.as_ptr(), pairs.len()) })
}

/// The whole of a buffer of this size.
pub fn read(buffer: Buffer, whole: usize) -> Result<Vec<u8>, Denied> {
    if whole == 0 {
        return Ok(Vec::new());
    }
    let bytes = received(|bytes, size| unsafe { proxy_get_buffer_bytes(buffer, 0, whole, bytes, size) })?;
    if bytes.len() == whole { Ok(bytes) } else { Err(Denied::Otherwise) }
}

/// Replaces a buffer of this size. If that passes Envoy's limit, it ends the stream, and calls back before returning.
pub fn replace(buffer: Buffer, whole: usize, bytes: &[u8]) -> Result<(), Denied> {
    splice(buffer, 0, whole, bytes)
}

/// Envoy may call back, as for [`replace`].
pub fn append(buffer: Buffer, bytes: &[u8]) -> Result<(), Denied> {
    splice(buffer, isize::MAX.unsigned_abs(), 0, bytes)
}

fn splice(buffer: Buffer, start: usize, replaced: usize, bytes: &[u8]) -> Result<(), Denied> {
    if replaced == 0 && bytes.is_empty() {
        return Ok(());
    }
    checked(unsafe { proxy_set_buffer_bytes(buffer, start, replaced, bytes.as_ptr(), bytes.len()) })
}

/// Answers the client in the upstream's place. With no headers, it allocates nothing.
pub fn respond(status: u16, headers: &[(String, String)], body: &[u8]) -> Result<(), Denied> {
    let (details, encoded) = ("safety_stack", (!headers.is_empty()).then(|| encode(headers)));
    let pairs = encoded.as_deref().unwrap_or(NO_PAIRS);
    checked(unsafe {
        proxy_send_local_response(
            status.into(),
            details.as_ptr(),
            details.len(),
            body.as_ptr(),
            body.len(),
            pairs.as_ptr(),
            pairs.len(),
            NO_GRPC_STATUS,
        )
    })
}

/// Gives the token with which the response will arrive. The call outlives the stream that makes it.
pub fn call(cluster: &str, headers: &[(String, String)], body: &[u8], timeout_ms: u32) -> Result<u32, Denied> {
    let (pairs, mut token) = (encode(headers), 0);
    checked(unsafe {
        proxy_http_call(
            cluster.as_ptr(),
            cluster.len(),
            pairs.as_ptr(),
            pairs.len(),
            body.as_ptr(),
            body.len(),
            NO_PAIRS.as_ptr(),
            NO_PAIRS.len(),
            // To Envoy, 0 is no limit.
            timeout_ms.clamp(1, i32::MAX.unsigned_abs()),
            &raw mut token,
        )
    })?;
    Ok(token)
}

pub fn define_metric(kind: Metric, name: &str) -> Result<u32, Denied> {
    let mut id = 0;
    checked(unsafe { proxy_define_metric(kind, name.as_ptr(), name.len(), &raw mut id) }).map(|()| id)
}

/// Adds to a counter, or gives a histogram a sample.
pub fn record_metric(id: u32, value: u64) {
    proxy_record_metric(id, value);
}

/// Lets all that is held go on, once the present callback has returned.
pub fn resume(direction: Direction) -> Result<(), Denied> {
    checked(proxy_continue_stream(direction))
}

/// Breaks the stream off, towards the client and the upstream.
pub fn reset() {
    proxy_close_stream(Direction::Response);
}

/// Makes later calls refer to this stream or filter.
pub fn enter(context: u32) -> Result<(), Denied> {
    checked(proxy_set_effective_context(context))
}

/// 0 stops the present filter's ticks.
pub fn tick_every(milliseconds: u32) {
    proxy_set_tick_period_milliseconds(milliseconds);
}

/// Lets Envoy delete the present filter, which had asked it to wait.
pub fn retire() {
    proxy_done();
}

fn nanoseconds(clock: u32) -> u64 {
    let mut nanoseconds = 0;
    unsafe { clock_time_get(clock, 1, &raw mut nanoseconds) };
    nanoseconds
}

pub fn unix_seconds() -> f64 {
    nanoseconds(WALL_CLOCK) as f64 / 1e9
}

/// A clock that is never set back.
pub fn steady_ms() -> u64 {
    nanoseconds(STEADY_CLOCK) / 1_000_000
}

pub fn random() -> Result<[u8; 32], Denied> {
    let mut bytes = [0; 32];
    checked(unsafe { random_get(bytes.as_mut_ptr(), bytes.len()) }).map(|()| bytes)
}

/// What `vm_config.environment_variables` passes in.
pub fn environment() -> Result<BTreeMap<String, String>, Denied> {
    let (mut count, mut size) = (0, 0);
    checked(unsafe { environ_sizes_get(&raw mut count, &raw mut size) })?;
    let (mut starts, mut text) = (vec![null_mut(); count], vec![0; size]);
    checked(unsafe { environ_get(starts.as_mut_ptr(), text.as_mut_ptr()) })?;
    let text = String::from_utf8_lossy(&text);
    Ok(text.split('\0').filter_map(|it| it.split_once('=')).map(|(name, value)| (name.into(), value.into())).collect())
}

/// The count of pairs, then each name's and value's length, then each name and value with a zero after it.
fn encode(headers: &[(String, String)]) -> Vec<u8> {
    let texts = || headers.iter().flat_map(|(name, value)| [name, value]);
    let mut pairs = Vec::with_capacity(4 + texts().map(|text| text.len() + 5).sum::<usize>());
    pairs.extend(headers.len().to_le_bytes());
    texts().for_each(|text| pairs.extend(text.len().to_le_bytes()));
    for text in texts() {
        pairs.extend_from_slice(text.as_bytes());
        pairs.push(0);
    }
    pairs
}

fn decode(pairs: &[u8]) -> Option<Headers> {
    let Some((count, rest)) = pairs.split_first_chunk() else { return Some(Vec::new()) };
    let (lengths, mut texts) = rest.split_at_checked(usize::from_le_bytes(*count).checked_mul(8)?)?;
    let mut next = |length: &[u8; 4]| {
        let (text, rest) = texts.split_at_checked(usize::from_le_bytes(*length))?;
        texts = rest.get(1..)?;
        Some(String::from_utf8_lossy(text).into_owned())
    };
    lengths.as_chunks().0.as_chunks().0.iter().map(|[name, value]| Some((next(name)?, next(value)?))).collect()
}

pub fn header<'h>(headers: &'h [(String, String)], name: &str) -> Option<&'h str> {
    headers.iter().find(|(known, _)| known == name).map(|(_, value)| value.as_str())
}
