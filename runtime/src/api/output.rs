//! What any handler returns, with its own type erased.

use serde::Serialize;

use super::content::{Content, Contents, Message, Reply};
use super::error::Outcome;
use crate::text::json::Json;

#[doc(hidden)]
pub enum Output {
    Tool {
        /// The result of a tool that has an `outputSchema`. It stays JSON text from here to the wire.
        structured: Option<Json>,
        content: Vec<Content>,
    },
    Resource(Contents),
    Prompt(Vec<Message>),
    Completion(Vec<String>),
}

/// Generated code calls the one of these that fits a declaration's `Output` type.
#[doc(hidden)]
impl Output {
    pub fn structured(output: impl Serialize) -> Outcome<Self> {
        Ok(Self::Tool { structured: Some(Json::of(&output)?), content: Vec::new() })
    }

    pub fn reply(reply: Reply) -> Outcome<Self> {
        Ok(Self::Tool { structured: None, content: reply.0 })
    }

    pub fn contents(contents: Contents) -> Outcome<Self> {
        Ok(Self::Resource(contents))
    }

    pub fn messages(messages: Vec<Message>) -> Outcome<Self> {
        Ok(Self::Prompt(messages))
    }
}
