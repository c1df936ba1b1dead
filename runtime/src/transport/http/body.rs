//! Checks a request's media types, and reads its message within the limits of size and time.

use std::time::Duration;

use axum::body::{Body, Bytes};
use axum::http::{HeaderMap, StatusCode, header};
use http_body_util::{BodyExt, LengthLimitError, Limited};
use rmcp::model::{ClientJsonRpcMessage, ClientRequest, JsonRpcMessage, JsonRpcRequest};

use super::responses::{EVENT_STREAM, JSON, Refusal};
use super::settings::Settings;
use crate::protocol::decode;

/// A session keeps its `initialize` request for as long as it lasts, so that has a lower limit.
const MAX_INITIALIZE_BYTES: usize = 64 * 1024;

pub async fn read_message(
    headers: &HeaderMap,
    body: Body,
    settings: &Settings,
) -> Result<ClientJsonRpcMessage, Refusal> {
    let bytes = read(body, settings.max_request_bytes, settings.read_timeout).await?;
    require_accept(headers, &[JSON, EVENT_STREAM])?;
    let content_type = headers.get(header::CONTENT_TYPE).and_then(|value| value.to_str().ok());
    if !content_type.is_some_and(|value| is_media_type(value, JSON)) {
        return Err(Refusal::text(StatusCode::UNSUPPORTED_MEDIA_TYPE, "Content-Type must be application/json"));
    }
    match decode::message(&bytes) {
        Ok(JsonRpcMessage::Request(JsonRpcRequest { request: ClientRequest::InitializeRequest(_), .. }))
            if bytes.len() > MAX_INITIALIZE_BYTES =>
        {
            Err(too_large("`initialize`", MAX_INITIALIZE_BYTES))
        }
        message => message.map_err(|error| Refusal::bad_request(error, decode::salvage(&bytes).id.as_ref())),
    }
}

pub fn require_accept(headers: &HeaderMap, needed: &[&str]) -> Result<(), Refusal> {
    let ranges = || {
        let values = headers.get_all(header::ACCEPT).into_iter().filter_map(|value| value.to_str().ok());
        values.flat_map(|value| value.split(','))
    };
    let accepts = |needed: &&str| ranges().any(|range| is_media_type(range, needed) && !has_zero_weight(range));
    if !needed.iter().all(accepts) {
        let reason = format!("the client must accept {}", needed.join(" and "));
        return Err(Refusal::text(StatusCode::NOT_ACCEPTABLE, &reason));
    }
    Ok(())
}

fn is_media_type(value: &str, wanted: &str) -> bool {
    value.split(';').next().unwrap_or_default().trim().eq_ignore_ascii_case(wanted)
}

/// `q=0` says that a type is not acceptable.
fn has_zero_weight(range: &str) -> bool {
    let mut parameters = range.split(';').skip(1).filter_map(|parameter| parameter.split_once('='));
    parameters.any(|(name, value)| name.trim().eq_ignore_ascii_case("q") && value.trim().parse() == Ok(0.0))
}

async fn read(mut body: Body, limit: usize, timeout: Duration) -> Result<Bytes, Refusal> {
    if hyper::body::Body::size_hint(&body).lower() > limit as u64 {
        // Closing on a client that is still sending resets the connection, and it would miss the answer.
        tokio::spawn(tokio::time::timeout(timeout, async move { while let Some(Ok(_)) = body.frame().await {} }));
        return Err(too_large("the body", limit));
    }
    match tokio::time::timeout(timeout, Limited::new(body, limit).collect()).await {
        Ok(Ok(collected)) => Ok(collected.to_bytes()),
        Ok(Err(error)) if error.is::<LengthLimitError>() => Err(too_large("the body", limit)),
        Ok(Err(_)) => Err(Refusal::text(StatusCode::BAD_REQUEST, "the body was cut short")),
        Err(_) => Err(Refusal::text(StatusCode::REQUEST_TIMEOUT, "the body took too long")),
    }
}

fn too_large(what: &str, limit: usize) -> Refusal {
    Refusal::text(StatusCode::PAYLOAD_TOO_LARGE, &format!("{what} is larger than {limit} bytes"))
}
