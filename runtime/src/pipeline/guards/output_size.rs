//! Refuses a result or an error message that is larger than `maxOutputBytes`. Nothing is ever cut.

use serde::Serialize;

use crate::api::content::Content;
use crate::api::error::{Failure, Outcome};
use crate::api::output::Output;
use crate::catalog::Entry;

pub fn limit(entry: &Entry, result: Outcome<Output>) -> Outcome<Output> {
    match entry.declaration.policy.max_output_bytes {
        Some(limit) if size(&result) as u64 > limit => Err(Failure::TooLarge { limit }.into()),
        _ => result,
    }
}

fn size(result: &Outcome<Output>) -> usize {
    let block_size =
        |Content(block): &Content| block.as_text().map_or_else(|| json_size(block), |text| text.text.len());
    match result {
        Ok(Output::Tool { structured, content }) => {
            structured.as_ref().map_or(0, |json| json.as_str().len()) + content.iter().map(block_size).sum::<usize>()
        }
        Ok(Output::Resource(contents)) => contents.len(),
        Ok(Output::Prompt(messages)) => messages.iter().map(|message| json_size(&message.0)).sum(),
        // MCP has its own limit for these.
        Ok(Output::Completion(_)) => 0,
        Err(error) => match &*error.0 {
            Failure::Message(text) => text.len(),
            _ => 0,
        },
    }
}

fn json_size(value: &impl Serialize) -> usize {
    serde_json::to_vec(value).map_or(0, |json| json.len())
}
