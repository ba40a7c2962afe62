//! What Envoy calls.
//!
//! A stream's callbacks take note of what came and hold it. Only its exchange lets anything go on.

#![expect(unsafe_code, reason = "Envoy finds each callback by its name")]

use crate::{abi, crash, vm};

/// For headers and trailers: wait. For a body: wait, and keep it in Envoy's buffer.
const HOLD: u32 = 1;
const PASS: u32 = 0;
/// For a body.
const DISCARD: u32 = 3;

#[unsafe(no_mangle)]
extern "C" fn proxy_abi_version_0_2_1() {}

#[unsafe(no_mangle)]
extern "C" fn proxy_on_vm_start(_filter: u32, _size: usize) -> bool {
    crash::watch_for_panics();
    true
}

#[unsafe(no_mangle)]
extern "C" fn proxy_on_configure(filter: u32, size: usize) -> bool {
    let refuse = |cause| abi::log(abi::Level::Error, &format!("safety-stack cannot start: {cause}"));
    vm::add_filter(filter, size).map_err(refuse).is_ok()
}

#[unsafe(no_mangle)]
extern "C" fn proxy_on_context_create(context: u32, filter: u32) {
    vm::add_stream(context, filter);
}

#[unsafe(no_mangle)]
extern "C" fn proxy_on_request_headers(stream: u32, _count: usize, is_end: u32) -> u32 {
    vm::start_exchange(stream);
    vm::tell(stream, |stream| stream.request.note(0, is_end != 0));
    HOLD
}

#[unsafe(no_mangle)]
extern "C" fn proxy_on_request_body(stream: u32, size: usize, is_end: u32) -> u32 {
    let is_wanted = vm::tell(stream, |stream| {
        stream.request.note(size, is_end != 0);
        stream.request.is_wanted()
    });
    if is_wanted == Some(true) { HOLD } else { DISCARD }
}

#[unsafe(no_mangle)]
extern "C" fn proxy_on_request_trailers(stream: u32, _count: usize) -> u32 {
    vm::tell(stream, |stream| stream.require(stream.request.drop_trailers()));
    HOLD
}

#[unsafe(no_mangle)]
extern "C" fn proxy_on_response_headers(stream: u32, _count: usize, is_end: u32) -> u32 {
    vm::tell_of_response(stream, |response| response.take_head(is_end != 0)).map_or(PASS, |()| HOLD)
}

#[unsafe(no_mangle)]
extern "C" fn proxy_on_response_body(stream: u32, size: usize, is_end: u32) -> u32 {
    vm::tell_of_response(stream, |response| response.take_body(size, is_end != 0)).map_or(PASS, |()| HOLD)
}

#[unsafe(no_mangle)]
extern "C" fn proxy_on_response_trailers(stream: u32, _count: usize) -> u32 {
    vm::tell_of_response(stream, |response| response.drop_trailers()).map_or(PASS, |()| HOLD)
}

#[unsafe(no_mangle)]
extern "C" fn proxy_on_http_call_response(_filter: u32, token: u32, _headers: usize, size: usize, _trailers: usize) {
    vm::answer_call(token, size);
}

#[unsafe(no_mangle)]
extern "C" fn proxy_on_tick(filter: u32) {
    vm::tick(filter);
}

/// Envoy waits for a filter that is not done, but never for a stream.
#[unsafe(no_mangle)]
extern "C" fn proxy_on_done(context: u32) -> bool {
    vm::close_stream(context) || vm::drain_filter(context)
}
