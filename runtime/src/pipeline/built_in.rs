//! The answers that need no handler: fixed content, and completions from a schema.

use futures::future::BoxFuture;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use rmcp::model::{ContentBlock, PromptMessage, ResourceContents};
use serde_json::{Map, Value};

use crate::api::completion::Partial;
use crate::api::content::{Contents, Message};
use crate::api::error::{HandlerError, Outcome};
use crate::api::output::Output;
use crate::catalog::{Entry, Fixed, FixedMessage};
use crate::schema::shape::Strings;
use crate::text::placeholder;

/// All but RFC 3986's unreserved characters and `/`, so that an argument cannot add a query.
const ENCODED_IN_URI: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~').remove(b'/');

/// Reads the resource at a URI through its own guards.
pub type ReadResource<'a> = &'a (dyn Fn(String) -> BoxFuture<'a, Outcome<ResourceContents>> + Sync);

pub async fn fixed_content(entry: &Entry, fixed: &Fixed, arguments: &Value, read: ReadResource<'_>) -> Outcome<Output> {
    let messages = match fixed {
        Fixed::Text(text) => return Ok(Output::Resource(Contents::text(text))),
        Fixed::Blob(blob) => return Ok(Output::Resource(Contents::base64(blob.clone()))),
        Fixed::Messages(messages) => messages,
    };
    let arguments = entry.with_defaults(arguments);
    let mut filled = Vec::new();
    for message in messages {
        let text = fill(message, &arguments);
        let content = if message.embeds { ContentBlock::resource(read(text).await?) } else { ContentBlock::text(text) };
        filled.push(Message(PromptMessage::new(message.role.clone(), content)));
    }
    Ok(Output::Prompt(filled))
}

/// A message's text, or the URI that it embeds, with the arguments filled in.
fn fill(message: &FixedMessage, arguments: &Map<String, Value>) -> String {
    placeholder::render(&message.template, |name| {
        let text = match arguments.get(name) {
            None | Some(Value::Null) => String::new(),
            Some(Value::String(text)) => text.clone(),
            Some(other) => other.to_string(),
        };
        if message.embeds { utf8_percent_encode(&text, ENCODED_IN_URI).to_string() } else { text }
    })
}

/// The declared choices that fit what was typed, or `None` if the argument declares no choices.
pub fn declared_choices(entry: &Entry, partial: &Partial) -> Outcome<Option<Vec<String>>> {
    let shapes = entry.input().shapes();
    let objects = shapes[shapes.root()].all_objects();
    let field = objects.iter().find_map(|object| object.fields.get(&partial.argument));
    let shape = &shapes[field.ok_or_else(|| HandlerError::invalid_params("Unknown argument"))?.shape];
    let choices = match &shape.strings {
        Strings::OneOf(choices) => choices.iter().map(String::as_str).collect(),
        Strings::None if shape.boolean => vec!["true", "false"],
        _ => return Ok(None),
    };
    let typed = partial.value.to_lowercase();
    let fitting = choices.into_iter().filter(|choice| choice.to_lowercase().starts_with(&typed));
    Ok(Some(fitting.map(str::to_owned).collect()))
}
