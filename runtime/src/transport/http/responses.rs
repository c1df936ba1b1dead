//! The forms of an HTTP response: a refusal, one JSON message, or a stream of events.

use std::convert::Infallible;
use std::time::Duration;

use axum::body::Body;
use axum::http::{HeaderName, HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use futures::stream::{BoxStream, StreamExt};
use rmcp::ErrorData;
use rmcp::model::{JsonRpcMessage, RequestId, ServerJsonRpcMessage};
use rmcp::transport::common::server_side_http::ServerSseMessage;

use crate::protocol::encode;

pub const JSON: &str = "application/json";
pub const EVENT_STREAM: &str = "text/event-stream";
/// A silent stream gets a comment this often, so that proxies keep it open.
const KEEP_ALIVE_INTERVAL: Duration = Duration::from_secs(15);

/// The response to a request that is not served.
pub struct Refusal(pub Box<Response>);

impl Refusal {
    pub fn text(status: StatusCode, reason: &str) -> Self {
        let text = format!("{}: {reason}", status.canonical_reason().unwrap_or_default());
        Self(Box::new((status, text).into_response()))
    }

    /// 400, with a JSON-RPC error.
    pub fn bad_request(error: ErrorData, id: Option<&RequestId>) -> Self {
        Self(Box::new(json(StatusCode::BAD_REQUEST, &JsonRpcMessage::error(error, id.cloned()))))
    }

    pub fn with_header(mut self, name: HeaderName, value: &str) -> Self {
        self.0.headers_mut().extend(HeaderValue::from_str(value).map(|value| (name, value)));
        self
    }
}

pub fn json(status: StatusCode, message: &ServerJsonRpcMessage) -> Response {
    let mut response = with_type(JSON, encode::message("", message, ""));
    *response.status_mut() = status;
    response
}

pub fn with_type(content_type: &'static str, body: impl Into<Body>) -> Response {
    let mut response = Response::new(body.into());
    response.headers_mut().insert(header::CONTENT_TYPE, HeaderValue::from_static(content_type));
    response
}

pub fn event_stream(events: BoxStream<'static, ServerSseMessage>) -> Response {
    let frames = futures::stream::unfold(events, async |mut events| {
        let frame = match tokio::time::timeout(KEEP_ALIVE_INTERVAL, events.next()).await {
            Ok(event) => encode_event(&event?),
            Err(_) => b":\n\n".to_vec(),
        };
        Some((Ok::<_, Infallible>(frame), events))
    });
    let mut response = with_type(EVENT_STREAM, Body::from_stream(frames));
    response.headers_mut().insert(header::CACHE_CONTROL, HeaderValue::from_static("no-cache"));
    // Otherwise nginx holds events back until its buffer is full.
    response.headers_mut().insert("x-accel-buffering", HeaderValue::from_static("no"));
    response
}

/// An event without a message gives the client an id from which to resume.
fn encode_event(event: &ServerSseMessage) -> Vec<u8> {
    let id = event.event_id.as_ref().map(|id| format!("id: {id}\n")).unwrap_or_default();
    let retry = event.retry.map(|delay| format!("retry: {}\n", delay.as_millis())).unwrap_or_default();
    let rest = format!("\n{id}{retry}\n");
    match &event.message {
        Some(message) => encode::message("data: ", message, &rest),
        None => format!("data: {rest}").into_bytes(),
    }
}
