//! What several handlers return or ask.

use std::time::Duration;

use mcpgen_runtime::{Question, json};
use serde_json::Value;

pub const PIXEL: &[u8] = include_bytes!("pixel.png");
pub const SILENCE: &[u8] = include_bytes!("silence.wav");
/// Long enough for a client to see notifications arrive one by one.
pub const PAUSE: Duration = Duration::from_millis(50);

/// A form with one required field.
pub fn form(message: &str, field: &str, kind: &str) -> Question {
    Question::form(message, json!({ "type": "object", "properties": { field: { "type": kind } }, "required": [field] }))
}

/// What the person did with a form.
pub fn outcome(answer: &Value) -> String {
    format!("action={}, content={}", text(&answer["action"]), answer["content"])
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or("(nothing)")
}
