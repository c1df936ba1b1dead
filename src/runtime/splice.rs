//! Sends structured content without building it as a tree.
//!
//! A tool's result holds the same JSON twice: as text, and as `structuredContent`. rmcp wants the
//! second as a `Value`, which costs more to build than the rest of a call. So the result carries an
//! empty object there, and the transport puts the text in its place in the bytes that rmcp wrote.

use std::sync::{Arc, OnceLock};

use rmcp::model::CallToolResult;
use serde_json::{Map, Value};

/// Only `isError` follows it in a message, and no string can hold it, since its quotes are bare.
const PLACEHOLDER: &[u8] = br#""structuredContent":{}"#;
const TAIL_BYTES: usize = 64;

/// Carries the JSON past rmcp to the HTTP response, as an extension of the request.
#[derive(Clone, Default)]
pub struct Slot(pub Arc<OnceLock<String>>);

pub fn placeholder() -> Value {
    Value::Object(Map::new())
}

/// The JSON that belongs in `result`'s placeholder, if it has one.
pub fn pending(result: &CallToolResult) -> Option<&str> {
    result.structured_content.as_ref()?.as_object().filter(|object| object.is_empty())?;
    Some(&result.content.first()?.as_text()?.text)
}

/// `message` with `json` in its placeholder, if it has one.
pub fn fill(message: &[u8], json: &str) -> Option<Vec<u8>> {
    let tail = message.len().saturating_sub(TAIL_BYTES);
    let end =
        tail + message[tail..].windows(PLACEHOLDER.len()).position(|bytes| bytes == PLACEHOLDER)? + PLACEHOLDER.len();
    Some([&message[..end - "{}".len()], json.as_bytes(), &message[end..]].concat())
}
