//! Writes the server's messages as JSON.
//!
//! Structured content and the entries of a list are JSON text already. rmcp's results want them as
//! trees, and building those costs more than the rest of a call. So a method hands rmcp a result
//! without that one member, and keeps the text as a [`RawMember`]. Once rmcp has shaped the result for
//! the client's revision, the same request adds the member. There is no placeholder that could be sent
//! in its place.

use rmcp::ErrorData;
use rmcp::model::{CustomResult, JsonRpcMessage, JsonRpcResponse, ServerJsonRpcMessage, ServerResult};
use serde_json::Value;

use crate::catalog::Kind;
use crate::text::json::Json;

/// The member of a result that is JSON text already.
pub(super) enum RawMember {
    StructuredContent(Json),
    Entries(Kind, Json),
}

/// `result` with `member` in it, written out and wrapped so that it can pass through rmcp to [`message`].
///
/// The wrapper is a custom result that holds a string. A real result is always an object, so the two
/// cannot be confused.
pub(super) fn with_raw_member(result: ServerResult, member: &RawMember) -> Result<ServerResult, ErrorData> {
    let merged = match member {
        RawMember::StructuredContent(json) => {
            Json::of(&result).ok().and_then(|result| result.with_member("structuredContent", json))
        }
        RawMember::Entries(kind, json) => {
            // rmcp's type always writes its own list, which is empty here.
            let mut members = serde_json::to_value(result).unwrap_or_default();
            members.as_object_mut().and_then(|members| members.shift_remove(kind.list_key()));
            Json::of(&members).ok().and_then(|result| result.with_member(kind.list_key(), json))
        }
    };
    let merged = merged.ok_or_else(|| ErrorData::internal_error("The result cannot be written as JSON.", None))?;
    Ok(ServerResult::CustomResult(CustomResult(Value::String(merged.into_string()))))
}

/// `message` on one line, between `prefix` and `suffix`.
pub fn message(prefix: &str, message: &ServerJsonRpcMessage, suffix: &str) -> Vec<u8> {
    const ALWAYS_JSON: &str = "rmcp's messages have only string keys, and a vector takes every write";
    let mut bytes = Vec::with_capacity(256);
    bytes.extend(prefix.as_bytes());
    if let JsonRpcMessage::Response(JsonRpcResponse { id, result, .. }) = message
        && let ServerResult::CustomResult(CustomResult(Value::String(written))) = result
    {
        bytes.reserve(written.len() + 64);
        bytes.extend(br#"{"jsonrpc":"2.0","id":"#);
        serde_json::to_writer(&mut bytes, id).expect(ALWAYS_JSON);
        bytes.extend(br#","result":"#);
        bytes.extend(written.as_bytes());
        bytes.push(b'}');
    } else {
        serde_json::to_writer(&mut bytes, message).expect(ALWAYS_JSON);
    }
    bytes.extend(suffix.as_bytes());
    bytes
}
