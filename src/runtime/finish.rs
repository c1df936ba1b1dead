//! The guards on what goes out: sanitizing, the output schema and the size limit.

use jsonschema::json::JsonText;
use rmcp::model::{
    CacheScope, CallToolResult, ContentBlock, GetPromptResult, PromptMessage, ReadResourceResult, ResourceContents,
};
use serde::Serialize;
use serde_json::Value;

use crate::runtime::content::{Content, Output};
use crate::runtime::context::{Call, http_extension, lock};
use crate::runtime::entry::Entry;
use crate::runtime::error::{Failure, HandlerError};
use crate::runtime::policy::Cache;
use crate::runtime::sanitize::{may_hide, reveal, reveal_all};
use crate::runtime::schema::Schema;
use crate::runtime::splice;

const WRONG_OUTPUT: &str = "the handler's output is not of the declaration's kind";

pub fn tool(entry: &Entry, call: &Call, output: Output) -> Result<CallToolResult, HandlerError> {
    let sanitize = entry.declaration.policy.sanitize;
    let mut result = CallToolResult::success(Vec::new());
    let mut size = 0;
    let mut blocks = match (output, entry.output()) {
        (Output::Reply(reply), None) => reply.0,
        (Output::Structured(mut json), Some(validator)) => {
            within_limit(entry, || json.len())?;
            // JSON writes control characters as escapes, which `may_hide` does not see.
            if sanitize && (may_hide(&json) || [r"\u", r"\b", r"\f"].iter().any(|escape| json.contains(escape))) {
                let mut value = serde_json::from_str(&json)?;
                reveal_all(&mut value);
                json = serde_json::to_string(&value)?;
            }
            if !validator.is_valid(JsonText::parse(json.as_bytes())?.root()) {
                let faults =
                    Schema::compile(entry.published()["outputSchema"].clone())?.validate(&serde_json::from_str(&json)?);
                return Err(
                    format!("the result does not match outputSchema:{}", faults.err().unwrap_or_default()).into()
                );
            }
            size = json.len();
            result.structured_content = Some(structured(call, &json)?);
            result.content.push(ContentBlock::text(json));
            Vec::new()
        }
        _ => return Err(WRONG_OUTPUT.into()),
    };
    blocks.append(&mut lock(&call.attachments));
    for Content(mut block) in blocks {
        if sanitize {
            reveal_block(&mut block)?;
        }
        size += block.as_text().map_or_else(|| json_size(&block), |block| block.text.len());
        result.content.push(block);
    }
    within_limit(entry, || size)?;
    Ok(result)
}

/// rmcp reshapes and replays the results of older clients, so those hold the real value.
fn structured(call: &Call, json: &str) -> serde_json::Result<Value> {
    match http_extension::<splice::Slot>(&call.request) {
        Some(_) if call.is_legacy() => return serde_json::from_str(json),
        None if !json.starts_with('{') && call.is_legacy() => return serde_json::from_str(json),
        Some(slot) => drop(slot.0.set(json.to_owned())),
        None => {}
    }
    Ok(splice::placeholder())
}

pub fn resource(entry: &Entry, uri: &str, output: Output) -> Result<ReadResourceResult, HandlerError> {
    let Output::Contents(contents) = output else { return Err(WRONG_OUTPUT.into()) };
    let contents = contents.at(uri.to_owned(), entry.published()["mimeType"].as_str());
    within_limit(entry, || match &contents {
        ResourceContents::TextResourceContents { text, .. } => text.len(),
        other => json_size(other),
    })?;
    let policy = &entry.declaration.policy;
    let mut result = ReadResourceResult::new(vec![contents]);
    (result.ttl_ms, result.cache_scope) = cache_hints(policy.cache, !policy.scopes.is_empty() || policy.confirm);
    Ok(result)
}

pub fn prompt(entry: &Entry, output: Output) -> Result<GetPromptResult, HandlerError> {
    let Output::Messages(messages) = output else { return Err(WRONG_OUTPUT.into()) };
    let messages: Vec<PromptMessage> = messages.into_iter().map(|message| message.0).collect();
    within_limit(entry, || json_size(&messages))?;
    let mut result = GetPromptResult::new(messages);
    result.description = entry.published()["description"].as_str().map(str::to_owned);
    Ok(result)
}

/// An error's text goes to the model too, so it passes the same guards.
pub fn error(entry: &Entry, mut error: HandlerError) -> HandlerError {
    if let Failure::Message(text) = &mut *error.0 {
        if entry.declaration.policy.sanitize {
            reveal(text);
        }
        if let Err(too_large) = within_limit(entry, || text.len()) {
            return too_large;
        }
    }
    error
}

/// An answer that depends on who asks is never offered to a shared cache.
pub fn cache_hints(cache: Cache, depends_on_caller: bool) -> (Option<u64>, Option<CacheScope>) {
    let scope = if cache.public && !depends_on_caller { CacheScope::Public } else { CacheScope::Private };
    (Some(cache.ttl_ms), Some(scope))
}

fn reveal_block(block: &mut ContentBlock) -> Result<(), HandlerError> {
    if let ContentBlock::Text(block) = block {
        reveal(&mut block.text);
    } else {
        let mut value = serde_json::to_value(&*block)?;
        reveal_all(&mut value);
        *block = serde_json::from_value(value)?;
    }
    Ok(())
}

fn within_limit(entry: &Entry, size: impl FnOnce() -> usize) -> Result<(), HandlerError> {
    match entry.declaration.policy.max_output_bytes {
        Some(limit) if size() as u64 > limit => Err(Failure::TooLarge { limit }.into()),
        _ => Ok(()),
    }
}

fn json_size(value: &impl Serialize) -> usize {
    serde_json::to_vec(value).map_or(usize::MAX / 2, |json| json.len())
}
