//! The client's request, and the response to it.

use safety_stack_embedded::engine::{ClientRequest, Delivery};
use safety_stack_embedded::error_response;
use wasip2::http::types::{IncomingRequest, Method, OutgoingResponse, ResponseOutparam};

use crate::streams::{Deadline, Fault, Reader, Writer, fields, header_pairs};

/// For a client to send its whole body, and to take each part of the response.
const PATIENCE_MS: u32 = 30_000;
/// Spin adds these to each request. They hold the client's address, which the upstream is not to get.
const SPINS_HEADERS: &str = "spin-";

/// `None` if its body was broken off or came too slowly.
pub fn read(request: &IncomingRequest, limit: usize) -> Option<ClientRequest> {
    let mut headers = header_pairs(&request.headers());
    headers.retain(|(name, _)| !name.starts_with(SPINS_HEADERS));
    let body = Reader::new(request.consume()).ok()?.whole(limit, Deadline::after(PATIENCE_MS)).ok()?;
    let target = request.path_with_query().unwrap_or_default();
    Some(ClientRequest { method: method_name(request.method()), target, headers, body })
}

fn method_name(method: Method) -> String {
    let name = match method {
        Method::Get => "GET",
        Method::Head => "HEAD",
        Method::Post => "POST",
        Method::Put => "PUT",
        Method::Delete => "DELETE",
        Method::Connect => "CONNECT",
        Method::Options => "OPTIONS",
        Method::Trace => "TRACE",
        Method::Patch => "PATCH",
        Method::Other(name) => return name,
    };
    name.into()
}

/// Dropping it before the last delivery breaks the response off.
pub struct Client {
    unanswered: Option<ResponseOutparam>,
    body: Option<Writer>,
}

impl Client {
    pub fn new(response: ResponseOutparam) -> Self {
        Self { unanswered: Some(response), body: None }
    }

    /// WASI tells only once the response has begun.
    pub fn has_left(&self) -> bool {
        self.body.as_ref().is_some_and(Writer::is_closed)
    }

    pub fn deliver(&mut self, Delivery { head, body, is_last }: Delivery) -> Result<(), Fault> {
        if let Some(head) = head {
            let response = OutgoingResponse::new(fields(&head.headers, is_last.then_some(body.len()))?);
            response.set_status_code(head.status).map_err(|()| "the status is not valid")?;
            self.body = Some(Writer::new(response.body())?);
            ResponseOutparam::set(self.unanswered.take().ok_or("the response has begun")?, Ok(response));
        }
        let writer = self.body.take().ok_or("the response is not open")?;
        writer.write(&body, Deadline::after(PATIENCE_MS))?;
        if is_last {
            return writer.finish();
        }
        self.body = Some(writer);
        Ok(())
    }

    pub fn fail(mut self, status: u16, code: &str, message: &str) {
        // It fails only if the client has gone.
        let _ = self.deliver(error_response(status, code, message));
    }
}
