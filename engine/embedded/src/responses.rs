//! Whole responses that do not come from an exchange.

use safety_stack_engine::{Delivery, Head, error_body};

/// An error in the shape that chat APIs' clients read.
pub fn error_response(status: u16, code: &str, message: &str) -> Delivery {
    json_response(status, error_body(status, code, message).to_string().into())
}

pub(crate) fn json_response(status: u16, body: Vec<u8>) -> Delivery {
    let retry = (status == 503).then(|| ("retry-after".into(), "1".into()));
    let headers = [("content-type".into(), "application/json".into())].into_iter().chain(retry).collect();
    Delivery { head: Some(Head { status, headers }), body, is_last: true }
}
