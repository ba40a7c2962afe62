//! The guarding proxy as a wasi:http component.
#![cfg(target_arch = "wasm32")]

mod client;
mod exchange;
mod outgoing;
mod setup;
mod streams;

use safety_stack_embedded::engine::{Decided, Rejected};
use wasip2::exports::http::incoming_handler::Guest;
use wasip2::http::types::{IncomingRequest, ResponseOutparam};

use client::Client;
use streams::log;

struct Proxy;

#[allow(unsafe_code, reason = "the macro names the component's export")]
const _: () = {
    wasip2::http::proxy::export!(Proxy);
};

impl Guest for Proxy {
    fn handle(request: IncomingRequest, response: ResponseOutparam) {
        let client = Client::new(response);
        let runtime = match setup::runtime() {
            Ok(runtime) => runtime,
            Err(cause) => {
                // The cause is for the operator, and may tell of the settings.
                log(&format!("cannot start: {cause}"));
                return client.fail(503, "service_unavailable", "The proxy cannot start. Its log says why.");
            }
        };
        let Some(request) = client::read(&request, runtime.request_bytes()) else {
            return client.fail(400, "invalid_request", "The request's body did not arrive whole and in time.");
        };
        match exchange::run(runtime.serve(request), client) {
            Ok(Decided { failures, .. }) => failures.iter().for_each(|failure| log(failure)),
            Err(Rejected(cause)) => log(&cause),
        }
    }
}
