//! Suggestions for a prompt's argument or a template's variable.

use std::collections::HashMap;

use rmcp::model::{CompleteResult, CompletionInfo};

use crate::runtime::entry::Entry;
use crate::runtime::error::HandlerError;
use crate::runtime::schema::shape::Strings;

/// MCP's limit for one answer.
const MAX_VALUES: usize = 100;

/// What the person has typed so far. It is incomplete, so no schema has checked it.
#[derive(Clone, Debug)]
pub struct Partial {
    pub argument: String,
    pub value: String,
    /// The other arguments that have values already.
    pub others: HashMap<String, String>,
}

/// The declared choices that fit what was typed, or `None` if the argument declares no choices.
pub(crate) fn from_schema(entry: &Entry, partial: &Partial) -> Result<Option<Vec<String>>, HandlerError> {
    let shapes = entry.input().shapes();
    let fields = shapes[shapes.root()].all_objects();
    let field = fields.iter().find_map(|object| object.fields.get(&partial.argument));
    let shape = &shapes[field.ok_or_else(|| HandlerError::invalid_params("Unknown argument"))?.shape];
    let choices = match &shape.strings {
        Strings::OneOf(choices) => choices.iter().map(String::as_str).collect(),
        Strings::None if shape.boolean => vec!["true", "false"],
        _ => return Ok(None),
    };
    let typed = partial.value.to_lowercase();
    Ok(Some(
        choices.into_iter().filter(|choice| choice.to_lowercase().starts_with(&typed)).map(str::to_owned).collect(),
    ))
}

pub(crate) fn result(mut values: Vec<String>) -> Result<CompleteResult, HandlerError> {
    let total = values.len();
    values.truncate(MAX_VALUES);
    Ok(CompleteResult::new(CompletionInfo::with_pagination(values, total.try_into().ok(), total > MAX_VALUES)?))
}
