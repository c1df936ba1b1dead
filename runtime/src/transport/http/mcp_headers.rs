//! Holds MCP's HTTP headers to the body, and tells from both whether a request belongs to a session.
//!
//! Proxies route and authorize by these headers without reading the body, so the two must agree.

use std::borrow::Cow;

use axum::http::{HeaderMap, HeaderName, StatusCode};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use rmcp::ErrorData;
use rmcp::model::{ClientJsonRpcMessage, ClientRequest, GetMeta, JsonObject, JsonRpcMessage, ProtocolVersion};
use serde_json::Value;

use super::responses::Refusal;
use crate::catalog::{Entry, HeaderArgument};

pub const SESSION_ID: HeaderName = HeaderName::from_static("mcp-session-id");
pub const LAST_EVENT_ID: HeaderName = HeaderName::from_static("last-event-id");
const PROTOCOL_VERSION: HeaderName = HeaderName::from_static("mcp-protocol-version");
const METHOD: HeaderName = HeaderName::from_static("mcp-method");
const NAME: HeaderName = HeaderName::from_static("mcp-name");

#[derive(Clone, Copy, PartialEq)]
pub enum Lifecycle {
    /// The request says all about its client itself, as requests do from 2026-07-28 on.
    Stateless,
    /// The request opens a session with `initialize`, or belongs to one.
    Session,
}

/// Checks the protocol version. `message` is `None` for a GET or a DELETE.
pub fn lifecycle(headers: &HeaderMap, message: Option<&ClientJsonRpcMessage>) -> Result<Lifecycle, Refusal> {
    let request = if let Some(JsonRpcMessage::Request(request)) = message { Some(request) } else { None };
    let refuse = |error| Refusal::bad_request(error, request.map(|request| &request.id));
    let in_header = single(headers, &PROTOCOL_VERSION).map_err(|reason| refuse(mismatch(reason)))?;
    for name in [&SESSION_ID, &LAST_EVENT_ID] {
        single(headers, name).map_err(|reason| Refusal::text(StatusCode::BAD_REQUEST, &reason))?;
    }
    let in_body = request.and_then(|request| request.request.get_meta().protocol_version());
    let is_known = |version: &&str| ProtocolVersion::KNOWN_VERSIONS.iter().any(|known| known.as_str() == *version);
    // If the body names the version too, rmcp's dispatch answers with the versions that are supported.
    if let Some(unknown) = in_header.filter(|version| in_body.is_none() && !is_known(version)) {
        return Err(Refusal::text(StatusCode::BAD_REQUEST, &format!("unsupported MCP-Protocol-Version: {unknown}")));
    }
    match request {
        Some(request) => lifecycle_of_request(&request.request, in_header, in_body).map_err(refuse),
        None => Ok(if in_header.is_some_and(is_stateless_version) { Lifecycle::Stateless } else { Lifecycle::Session }),
    }
}

fn lifecycle_of_request(
    request: &ClientRequest,
    in_header: Option<&str>,
    in_body: Option<ProtocolVersion>,
) -> Result<Lifecycle, ErrorData> {
    if let ClientRequest::InitializeRequest(initialize) = request {
        let asked = initialize.params.protocol_version.as_str();
        return match in_header.filter(|version| *version != asked) {
            Some(other) => {
                let reason = format!("MCP-Protocol-Version is {other}, but `initialize` asks for {asked}");
                Err(ErrorData::invalid_request(reason, None))
            }
            None => Ok(Lifecycle::Session),
        };
    }
    let missing_meta = || request.get_meta().missing_required_keys(&ProtocolVersion::V_2026_07_28);
    let needs_meta =
        matches!(request, ClientRequest::DiscoverRequest(_)) || in_header.is_some_and(is_stateless_version);
    match in_body {
        None if needs_meta => {
            let reason =
                format!("request _meta is missing or has malformed required fields: {}", missing_meta().join(", "));
            Err(ErrorData::invalid_params(reason, None))
        }
        None => Ok(Lifecycle::Session),
        Some(version) if in_header != Some(version.as_str()) => {
            Err(mismatch(format!("MCP-Protocol-Version must be {version}, as the request's _meta says")))
        }
        Some(_) if needs_meta || missing_meta().is_empty() => Ok(Lifecycle::Stateless),
        Some(_) => Ok(Lifecycle::Session),
    }
}

/// Revisions are dates, so they sort as text.
fn is_stateless_version(version: &str) -> bool {
    version >= ProtocolVersion::V_2026_07_28.as_str()
}

/// Checks `Mcp-Method`, `Mcp-Name` and `Mcp-Param-*`. `tool` is the tool that `message` calls, if any.
pub fn check_mirrors(headers: &HeaderMap, message: &ClientJsonRpcMessage, tool: Option<&Entry>) -> Result<(), Refusal> {
    if !single(headers, &PROTOCOL_VERSION).is_ok_and(|version| version.is_some_and(is_stateless_version)) {
        return Ok(());
    }
    let (checked, id) = match message {
        JsonRpcMessage::Request(request) => (check_request(headers, &request.request, tool), Some(&request.id)),
        JsonRpcMessage::Notification(sent) => (check_method(headers, sent.notification.method(), false), None),
        _ => return Ok(()),
    };
    checked.map_err(|reason| Refusal::bad_request(mismatch(reason), id))
}

fn check_request(headers: &HeaderMap, request: &ClientRequest, tool: Option<&Entry>) -> Result<(), String> {
    check_method(headers, request.method(), !matches!(request, ClientRequest::InitializeRequest(_)))?;
    if let Some(name) = mirrored_name(request)
        && decoded(headers, &NAME)?.as_deref() != Some(name)
    {
        return Err(format!("the Mcp-Name header must name what the body of `{}` names", request.method()));
    }
    let (ClientRequest::CallToolRequest(call), Some(tool)) = (request, tool) else { return Ok(()) };
    tool.header_arguments().iter().try_for_each(|argument| check_argument(headers, argument, &call.params.arguments))
}

fn check_method(headers: &HeaderMap, method: &str, is_required: bool) -> Result<(), String> {
    match single(headers, &METHOD)? {
        Some(sent) if sent == method => Ok(()),
        None if !is_required => Ok(()),
        _ => Err("the Mcp-Method header must name the body's method".into()),
    }
}

/// The name or URI that belongs in `Mcp-Name`.
pub fn mirrored_name(request: &ClientRequest) -> Option<&str> {
    match request {
        ClientRequest::CallToolRequest(request) => Some(&request.params.name),
        ClientRequest::GetPromptRequest(request) => Some(&request.params.name),
        ClientRequest::ReadResourceRequest(request) => Some(&request.params.uri),
        ClientRequest::SubscribeRequest(request) => Some(&request.params.uri),
        ClientRequest::UnsubscribeRequest(request) => Some(&request.params.uri),
        _ => None,
    }
}

fn check_argument(
    headers: &HeaderMap,
    argument: &HeaderArgument,
    arguments: &Option<JsonObject>,
) -> Result<(), String> {
    let name = format!("Mcp-Param-{}", argument.suffix);
    // No request can carry a header whose name is not valid.
    let sent = match HeaderName::try_from(&name) {
        Ok(name) => decoded(headers, &name)?,
        Err(_) => None,
    };
    let outermost = argument.path.first().and_then(|key| arguments.as_ref()?.get(key));
    let value = argument.path.iter().skip(1).fold(outermost, |value, key| value?.get(key));
    let agrees = match (sent.as_deref(), value) {
        (Some(sent), Some(Value::String(text))) => sent == text,
        (Some(sent), Some(Value::Number(number))) if argument.is_integer => {
            without_zero_fraction(sent) == without_zero_fraction(&number.to_string())
        }
        (Some(sent), Some(value @ (Value::Number(_) | Value::Bool(_)))) => {
            value.to_string().as_bytes() == sent.as_bytes()
        }
        (None, Some(Value::String(_) | Value::Number(_) | Value::Bool(_))) | (Some(_), _) => false,
        (None, _) => true,
    };
    if agrees {
        Ok(())
    } else {
        Err(format!("the {name} header must match the argument `{}`", argument.path.join(".")))
    }
}

/// `42.0` is the integer 42.
fn without_zero_fraction(number: &str) -> &str {
    match number.split_once('.') {
        Some((whole, fraction)) if !fraction.is_empty() && fraction.bytes().all(|digit| digit == b'0') => whole,
        _ => number,
    }
}

/// A header's text. Clients wrap text that a header cannot hold as `=?base64?…?=`.
fn decoded<'a>(headers: &'a HeaderMap, name: &HeaderName) -> Result<Option<Cow<'a, str>>, String> {
    let Some(text) = single(headers, name)? else { return Ok(None) };
    let Some(encoded) = text.strip_prefix("=?base64?").and_then(|rest| rest.strip_suffix("?=")) else {
        return Ok(Some(text.into()));
    };
    let text = STANDARD.decode(encoded).ok().and_then(|bytes| String::from_utf8(bytes).ok());
    Ok(Some(text.ok_or_else(|| format!("the {name} header is not valid Base64"))?.into()))
}

/// A header that must not repeat, since a proxy and this server might then read different values.
pub fn single<'a>(headers: &'a HeaderMap, name: &HeaderName) -> Result<Option<&'a str>, String> {
    let mut values = headers.get_all(name).into_iter();
    match (values.next(), values.next()) {
        (None, _) => Ok(None),
        (Some(value), None) => value.to_str().map(Some).map_err(|_| format!("the {name} header is not ASCII text")),
        (Some(_), Some(_)) => Err(format!("the {name} header is repeated")),
    }
}

fn mismatch(reason: String) -> ErrorData {
    ErrorData::header_mismatch(reason, None)
}
