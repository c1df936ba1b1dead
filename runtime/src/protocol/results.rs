//! Turns what the pipeline returns into MCP's results and errors.

use rmcp::ErrorData;
use rmcp::model::{
    CacheScope, CallToolResult, CompleteResult, CompletionInfo, ContentBlock, GetPromptResult, InputRequiredResult,
    ReadResourceResult,
};
use serde_json::json;

use crate::api::error::{Failure, HandlerError, Outcome};
use crate::api::output::Output;
use crate::catalog::Cache;
use crate::pipeline::Answer;
use crate::text::json::Json;
use crate::text::sanitize::escape_hidden;

/// MCP's limit for one answer.
const MAX_COMPLETIONS: usize = 100;
const WRONG_KIND: &str = "the handler's output is not of the declaration's kind";

/// The result, and apart from it the structured content. The first block holds the same JSON as text.
pub fn tool(answer: Answer) -> Outcome<(CallToolResult, Option<Json>)> {
    let Output::Tool { structured, content } = answer.output else { return Err(WRONG_KIND.into()) };
    let as_text = structured.iter().map(|json| ContentBlock::text(json.as_str()));
    Ok((CallToolResult::success(as_text.chain(content.into_iter().map(|block| block.0)).collect()), structured))
}

pub fn resource(answer: Answer, uri: &str) -> Outcome<ReadResourceResult> {
    let policy = &answer.entry.declaration.policy;
    let mut result = ReadResourceResult::new(vec![answer.into_resource(uri.to_owned())?]);
    (result.ttl_ms, result.cache_scope) = cache_hints(policy.cache, !policy.scopes.is_empty() || policy.confirm);
    Ok(result)
}

pub fn prompt(answer: Answer) -> Outcome<GetPromptResult> {
    let Output::Prompt(messages) = answer.output else { return Err(WRONG_KIND.into()) };
    let mut result = GetPromptResult::new(messages.into_iter().map(|message| message.0).collect());
    result.description.clone_from(&answer.entry.declaration.listing.description);
    Ok(result)
}

pub fn completion(answer: Answer) -> Outcome<CompleteResult> {
    let Output::Completion(mut values) = answer.output else { return Err(WRONG_KIND.into()) };
    let total = values.len();
    values.truncate(MAX_COMPLETIONS);
    Ok(CompleteResult::new(CompletionInfo::with_pagination(values, total.try_into().ok(), total > MAX_COMPLETIONS)?))
}

/// An answer that depends on who asks is never offered to a shared cache.
pub fn cache_hints(cache: Cache, depends_on_caller: bool) -> (Option<u64>, Option<CacheScope>) {
    let scope = if cache.public && !depends_on_caller { CacheScope::Public } else { CacheScope::Private };
    (Some(cache.ttl_ms), Some(scope))
}

/// The response of a method that may ask for input. `ask` wraps the questions.
pub fn response<T, R: From<T>>(result: Outcome<T>, ask: fn(InputRequiredResult) -> R) -> Result<R, ErrorData> {
    match result.map_err(|error| *error.0) {
        Ok(result) => Ok(result.into()),
        Err(Failure::InputRequired(required)) => Ok(ask(required)),
        Err(failure) => Err(protocol_error(failure.into())),
    }
}

/// An error that the model can do something about is a result with `isError`, not a protocol error.
pub fn tool_error(error: HandlerError) -> Outcome<CallToolResult> {
    match *error.0 {
        Failure::Protocol(_) | Failure::InputRequired(_) => Err(error),
        _ => Ok(CallToolResult::error(vec![ContentBlock::text(error_text(&error))])),
    }
}

pub fn protocol_error(error: HandlerError) -> ErrorData {
    let text = error_text(&error);
    match *error.0 {
        Failure::Protocol(error) => ErrorData::new(error.code, text, error.data),
        Failure::Message(_) | Failure::NotFound | Failure::InvalidArguments(_) | Failure::Declined => {
            ErrorData::invalid_params(text, None)
        }
        Failure::RateLimited { retry_after, .. } => {
            ErrorData::internal_error(text, Some(json!({ "retryAfterMs": retry_after.as_millis() as u64 })))
        }
        _ => ErrorData::internal_error(text, None),
    }
}

/// A handler's own message has passed its declaration's guards. Other errors may quote the client.
fn error_text(error: &HandlerError) -> String {
    match &*error.0 {
        Failure::Message(text) => text.clone(),
        _ => escape_hidden(&error.to_string()).into_owned(),
    }
}
