//! One HTTP/1.1 request on an open connection.

use std::io::Read;

use flate2::read::MultiGzDecoder;
use http_body_util::{BodyExt, Full, LengthLimitError, Limited};
use hyper::Request;
use hyper::body::Bytes;
use hyper::client::conn::http1;
use hyper::header::{ACCEPT, ACCEPT_ENCODING, CONTENT_ENCODING, HeaderMap, HeaderValue, USER_AGENT};
use hyper_util::rt::TokioIo;
use safety_stack_engine::{Inbound, Outbound};
use tokio::io::{AsyncRead, AsyncWrite};

use super::Failure;
use crate::http_client::{AGENT, header_pairs};

const MAX_HEAD_BYTES: usize = 64 << 10;

pub(super) async fn exchange(
    stream: impl AsyncRead + AsyncWrite + Unpin,
    outbound: Outbound,
) -> Result<Inbound, Failure> {
    let limit = outbound.max_bytes;
    let request = request(outbound)?;
    let (mut sender, connection) =
        http1::Builder::new().max_buf_size(MAX_HEAD_BYTES).handshake(TokioIo::new(stream)).await?;
    let answer = async {
        let (head, body) = sender.send_request(request).await?.into_parts();
        let body = Limited::new(body, limit as usize).collect().await;
        let body = body.map_err(|error| if error.is::<LengthLimitError>() { too_large(limit) } else { error })?;
        Ok::<_, Failure>((head, body.to_bytes()))
    };
    // Not spawned, so that the socket closes when this future is dropped. Its errors reach `answer`.
    let drive = async {
        let _ = connection.await;
        std::future::pending().await
    };
    let (mut head, body) = tokio::select! { answer = answer => answer, never = drive => never }?;

    let body = decompressed(&mut head.headers, &body, limit)?;
    Ok(Inbound { status: head.status.as_u16(), headers: header_pairs(&head.headers), body })
}

fn request(Outbound { method, target, headers, body, .. }: Outbound) -> Result<Request<Full<Bytes>>, Failure> {
    let mut request = Request::builder().method(method.as_str()).uri(target);
    // Servers answer a POST that states no length with 411.
    if body.is_empty() && method.starts_with('P') {
        request = request.header("content-length", 0);
    }
    let request = headers.into_iter().fold(request, |request, (name, value)| request.header(name, value));
    let mut request = request.body(Full::from(body))?;
    for (name, value) in [(USER_AGENT, AGENT), (ACCEPT, "*/*"), (ACCEPT_ENCODING, "gzip")] {
        request.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    Ok(request)
}

/// Any other encoding keeps its header, from which the engine knows that it cannot read the body.
fn decompressed(headers: &mut HeaderMap, body: &[u8], limit: u32) -> Result<Vec<u8>, Failure> {
    let encodings = headers.get_all(CONTENT_ENCODING).iter().map(|value| value.as_bytes().to_ascii_lowercase());
    let mut plain = Vec::new();
    match encodings.collect::<Vec<_>>().join(&b',').as_slice() {
        b"" | b"identity" => plain.extend_from_slice(body),
        b"gzip" | b"x-gzip" if !body.is_empty() => {
            let mut decoder = MultiGzDecoder::new(body).take(u64::from(limit) + 1);
            decoder.read_to_end(&mut plain).map_err(|_| "the response's gzip is damaged")?;
        }
        _ => return Ok(body.into()),
    }
    headers.remove(CONTENT_ENCODING);
    if plain.len() > limit as usize { Err(too_large(limit)) } else { Ok(plain) }
}

fn too_large(limit: u32) -> Failure {
    format!("the response is over {limit} bytes (`egress.response_bytes`)").into()
}
