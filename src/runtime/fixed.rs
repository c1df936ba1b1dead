//! Answers that stand in the spec.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Map, Value};

use crate::runtime::declaration::FixedMessage;
use crate::runtime::placeholder;

/// All but RFC 3986's unreserved characters and `/`, so that an argument cannot add a query.
const IN_URI: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~').remove(b'/');

/// A message's text, or the URI that it embeds, with the arguments filled in.
pub fn fill(message: &FixedMessage, arguments: &Map<String, Value>) -> String {
    placeholder::render(&message.template, |name| {
        let text = match arguments.get(name) {
            None | Some(Value::Null) => String::new(),
            Some(Value::String(text)) => text.clone(),
            Some(other) => other.to_string(),
        };
        if message.embeds { utf8_percent_encode(&text, IN_URI).to_string() } else { text }
    })
}
