//! Questions for the person or the client, and the answers that a call has so far.

use std::collections::BTreeMap;

use rmcp::ErrorData;
use rmcp::model::{ClientCapabilities, InputRequest, InputRequiredResult, InputResponses};
use serde_json::{Value, json};

use super::error::{Failure, HandlerError, Outcome};
use super::request::Request;
use crate::schema::Validator;
use crate::text::sanitize::escape_hidden;

/// Something to ask the client, through [`Call::ask_all`](crate::Call::ask_all).
///
/// ```
/// # use mcpgen_runtime::{Context, Question, ToolError};
/// fn summary_and_roots(cx: &Context<()>) -> Result<String, ToolError> {
///     let summary = Question::sample("Summarize the incident.", 200);
///     let [summary, roots] = cx.ask_all([("summary", summary), ("roots", Question::roots())])?;
///     Ok(format!("{} in {}", summary["content"]["text"], roots["roots"]))
/// }
/// ```
#[derive(Clone, Debug)]
pub struct Question {
    method: &'static str,
    capability: &'static str,
    params: Value,
    answer_schema: Value,
}

impl Question {
    /// A form for the person. `schema` is an object of flat properties, as MCP's elicitation allows.
    pub fn form(message: &str, schema: Value) -> Self {
        let answer_schema = json!({
            "type": "object",
            "required": ["action"],
            "properties": { "action": { "enum": ["accept", "decline", "cancel"] } },
            "if": { "properties": { "action": { "const": "accept" } } },
            "then": { "properties": { "content": schema } },
        });
        let params = json!({ "mode": "form", "message": escape_hidden(message), "requestedSchema": schema });
        Self { method: "elicitation/create", capability: "elicitation", params, answer_schema }
    }

    /// A completion from the client's model.
    pub fn sample(prompt: &str, max_tokens: u32) -> Self {
        let message = json!({ "role": "user", "content": { "type": "text", "text": prompt } });
        let params = json!({ "messages": [message], "maxTokens": max_tokens });
        let answer_schema = json!({ "type": "object", "required": ["content"] });
        Self { method: "sampling/createMessage", capability: "sampling", params, answer_schema }
    }

    /// The client's roots.
    pub fn roots() -> Self {
        let answer_schema =
            json!({ "type": "object", "required": ["roots"], "properties": { "roots": { "type": "array" } } });
        Self { method: "roots/list", capability: "roots", params: json!({}), answer_schema }
    }

    pub(crate) fn is_supported_by(&self, capabilities: ClientCapabilities) -> bool {
        match self.capability {
            "elicitation" => capabilities.elicitation.is_some_and(|modes| modes.supports_form()),
            other => json!(capabilities)[other].is_object(),
        }
    }

    /// `answer`, if it is what was asked for.
    fn validate(&self, mut answer: Value) -> Outcome<Option<Value>> {
        if answer["action"] == "accept" && answer["content"].is_null() {
            answer["content"] = json!({});
        }
        Ok(Validator::compile(&self.answer_schema)?.accepts(&answer).then_some(answer))
    }

    /// The question as MCP sends it, or an error if the client of `request` cannot answer it.
    fn for_client(&self, request: &Request) -> Outcome<InputRequest> {
        if self.is_supported_by(request.context.client_capabilities().unwrap_or_default()) {
            return Ok(serde_json::from_value(json!({ "method": self.method, "params": self.params }))?);
        }
        let message =
            format!("This call needs {}, which the client does not support. Nothing was done.", self.capability);
        if request.is_legacy {
            return Err(HandlerError::message(message));
        }
        let needed = serde_json::from_value(json!({ self.capability: {} }))?;
        let mut error = ErrorData::missing_required_client_capability(needed);
        error.message = message.into();
        Err(Failure::Protocol(error).into())
    }
}

/// The answers that a call has so far, by the key of their question.
#[derive(Default)]
pub struct Answers {
    /// What the client sent in this round, unchecked.
    pub offered: InputResponses,
    /// What has been asked for and checked, in any round.
    pub accepted: InputResponses,
}

impl Answers {
    /// Fails with [`Failure::InputRequired`] unless each of `questions` has a valid answer.
    pub fn require(&mut self, questions: &[(&str, Question)], request: &Request) -> Outcome<()> {
        let mut unanswered = BTreeMap::new();
        for (key, question) in questions {
            if self.accepted.contains_key(*key) {
                continue;
            }
            let offered = self.offered.remove(*key);
            if let Some(answer) = offered.map(|answer| question.validate(answer)).transpose()?.flatten() {
                self.accepted.insert((*key).to_owned(), answer);
            } else {
                unanswered.insert((*key).to_owned(), question.for_client(request)?);
            }
        }
        if unanswered.is_empty() {
            return Ok(());
        }
        Err(Failure::InputRequired(InputRequiredResult::from_input_requests(unanswered)).into())
    }
}
