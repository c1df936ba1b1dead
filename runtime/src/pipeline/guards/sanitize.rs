//! Escapes the hidden characters in a tool's result and in a handler's error message.

use rmcp::model::ContentBlock;

use crate::api::content::Content;
use crate::api::error::{Failure, Outcome};
use crate::api::output::Output;
use crate::catalog::Entry;
use crate::text::json::Json;
use crate::text::sanitize::{escape_hidden_in_json, escape_hidden_in_place, may_have_hidden};

pub fn apply(entry: &Entry, mut result: Outcome<Output>) -> Outcome<Output> {
    if !entry.declaration.policy.sanitize {
        return result;
    }
    match &mut result {
        Ok(Output::Tool { structured, content }) => {
            structured.iter_mut().try_for_each(sanitize_structured)?;
            content.iter_mut().try_for_each(sanitize_block)?;
        }
        // Resource contents, prompt messages and completions are data, and pass as they are.
        Ok(_) => {}
        Err(error) => {
            if let Failure::Message(text) = &mut *error.0 {
                escape_hidden_in_place(text);
            }
        }
    }
    result
}

fn sanitize_structured(structured: &mut Json) -> Outcome<()> {
    let json = structured.as_str();
    // JSON writes control characters as escapes, which `may_have_hidden` does not see.
    let has_escaped_control =
        || json.contains('\\') && [r"\u", r"\b", r"\f"].iter().any(|escape| json.contains(escape));
    if may_have_hidden(json) || has_escaped_control() {
        let mut value = serde_json::from_str(json)?;
        escape_hidden_in_json(&mut value);
        *structured = Json::of(&value)?;
    }
    Ok(())
}

fn sanitize_block(Content(block): &mut Content) -> Outcome<()> {
    if let ContentBlock::Text(block) = block {
        escape_hidden_in_place(&mut block.text);
    } else {
        let mut value = serde_json::to_value(&*block)?;
        escape_hidden_in_json(&mut value);
        *block = serde_json::from_value(value)?;
    }
    Ok(())
}
