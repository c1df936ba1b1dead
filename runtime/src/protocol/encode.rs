//! Writes the server's messages as JSON.
//!
//! Structured content and the entries of a list are JSON text already. rmcp's results want them as
//! trees, and building those costs more than the rest of a call. So a method hands rmcp a result
//! without that one member, and keeps the text as a [`RawMember`]. Once rmcp has shaped the result for
//! the client's revision, serde writes the two together. Nothing searches or patches written bytes.

use std::collections::BTreeMap;

use rmcp::ErrorData;
use rmcp::model::{CustomResult, JsonRpcMessage, JsonRpcResponse, ServerJsonRpcMessage, ServerResult};
use serde::Serialize;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::catalog::Kind;

/// The member of a result that is JSON text already.
pub(super) enum RawMember {
    StructuredContent(Box<RawValue>),
    Entries(Kind, Box<RawValue>),
}

#[derive(Serialize)]
struct Merged<A, B> {
    #[serde(flatten)]
    first: A,
    #[serde(flatten)]
    second: B,
}

/// `result` with `member` in it, written out and wrapped so that it can pass through rmcp to [`message`].
///
/// The wrapper is a custom result that holds a string. A real result is always an object, so the two
/// cannot be confused.
pub(super) fn with_raw_member(result: ServerResult, member: &RawMember) -> Result<ServerResult, ErrorData> {
    let json = match (result, member) {
        (ServerResult::CallToolResult(result), RawMember::StructuredContent(json)) => {
            merge(&result, "structuredContent", json)
        }
        (result, RawMember::Entries(kind, json)) => serde_json::to_value(result).and_then(|mut result| {
            // rmcp's type always writes its own list, which is empty here.
            result.as_object_mut().and_then(|members| members.shift_remove(kind.list_key()));
            merge(&result, kind.list_key(), json)
        }),
        (_, RawMember::StructuredContent(_)) => Err(serde::ser::Error::custom("it is not the result of a tool")),
    };
    let json = json.map_err(|error| ErrorData::internal_error(format!("Cannot write the result: {error}"), None))?;
    Ok(ServerResult::CustomResult(CustomResult(Value::String(json))))
}

fn merge(result: &impl Serialize, key: &str, json: &RawValue) -> serde_json::Result<String> {
    // Structured content stands in its result twice, once with its quotes escaped.
    let mut bytes = Vec::with_capacity(256 + json.get().len() * 5 / 2);
    serde_json::to_writer(&mut bytes, &Merged { first: result, second: BTreeMap::from([(key, json)]) })?;
    String::from_utf8(bytes).map_err(serde::ser::Error::custom)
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
