//! Asking the person, or the client, for input.
//!
//! A question that has no answer yet ends the handler. The client is asked, and the handler runs
//! again from its start with the answer at hand.

use std::collections::BTreeMap;

use rmcp::ErrorData;
use rmcp::model::{InputRequest, InputRequiredResult, InputResponses, ServerRequest};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::runtime::context::{Call, lock};
use crate::runtime::error::{Failure, HandlerError};
use crate::runtime::sanitize::visible;
use crate::runtime::schema;

/// The answers that a call has so far.
#[derive(Default)]
pub(crate) struct Dialogue {
    /// What the client sent in this round, unchecked.
    pub offered: InputResponses,
    /// What has been asked for and checked, in any round.
    pub accepted: InputResponses,
}

/// Something to ask the client.
#[derive(Clone, Debug)]
pub struct Question {
    method: &'static str,
    capability: &'static str,
    params: Value,
    /// The schema of a usable answer.
    answer: Value,
}

impl Question {
    /// A form for the person. `schema` is an object of flat properties, as MCP's elicitation allows.
    pub fn form(message: &str, schema: Value) -> Self {
        let answer = json!({
            "type": "object",
            "required": ["action"],
            "properties": { "action": { "enum": ["accept", "decline", "cancel"] } },
            "if": { "properties": { "action": { "const": "accept" } } },
            "then": { "properties": { "content": schema } },
        });
        let params = json!({ "mode": "form", "message": visible(message), "requestedSchema": schema });
        Self { method: "elicitation/create", capability: "elicitation", params, answer }
    }

    /// A completion from the client's model.
    pub fn sample(prompt: &str, max_tokens: u32) -> Self {
        let message = json!({ "role": "user", "content": { "type": "text", "text": prompt } });
        let params = json!({ "messages": [message], "maxTokens": max_tokens });
        let answer = json!({ "type": "object", "required": ["content"] });
        Self { method: "sampling/createMessage", capability: "sampling", params, answer }
    }

    /// The client's roots.
    pub fn roots() -> Self {
        let answer = json!({ "type": "object", "required": ["roots"], "properties": { "roots": { "type": "array" } } });
        Self { method: "roots/list", capability: "roots", params: json!({}), answer }
    }

    /// `answer`, if it is what was asked for.
    fn usable(&self, mut answer: Value) -> Result<Option<Value>, HandlerError> {
        if answer["action"] == "accept" && answer["content"].is_null() {
            answer["content"] = json!({});
        }
        let validator = schema::options().build(&self.answer)?;
        Ok(validator.is_valid(&answer).then_some(answer))
    }
}

impl Call {
    /// Asks the person to fill in a form, and returns `None` if they decline.
    ///
    /// The handler runs again from its start once the answer arrives, so ask before any side effect.
    /// `key` tells this question from the handler's others.
    pub fn ask<T: DeserializeOwned>(&self, key: &str, message: &str, schema: Value) -> Result<Option<T>, HandlerError> {
        let [mut answer] = self.ask_all([(key, Question::form(message, schema))])?;
        if answer["action"] != "accept" {
            return Ok(None);
        }
        Ok(Some(serde_json::from_value(answer["content"].take())?))
    }

    /// Asks several questions in one round, and returns the client's results as MCP defines them.
    pub fn ask_all<const N: usize>(&self, questions: [(&str, Question); N]) -> Result<[Value; N], HandlerError> {
        let mut dialogue = lock(&self.dialogue);
        let mut unanswered = BTreeMap::new();
        for (key, question) in &questions {
            if dialogue.accepted.contains_key(*key) {
                continue;
            }
            match dialogue.offered.remove(*key).map(|answer| question.usable(answer)).transpose()?.flatten() {
                Some(answer) => drop(dialogue.accepted.insert((*key).to_owned(), answer)),
                None => drop(unanswered.insert((*key).to_owned(), self.request_for(question)?)),
            }
        }
        if !unanswered.is_empty() {
            return Err(Failure::InputRequired(InputRequiredResult::from_input_requests(unanswered)).into());
        }
        Ok(questions.map(|(key, _)| dialogue.accepted[key].clone()))
    }

    /// Whether the client has said that it can answer `question`.
    pub fn can_ask(&self, question: &Question) -> bool {
        let capabilities = self.client_capabilities();
        match question.capability {
            "elicitation" => capabilities.elicitation.is_some_and(|modes| modes.supports_form()),
            other => json!(capabilities)[other].is_object(),
        }
    }

    fn request_for(&self, question: &Question) -> Result<InputRequest, HandlerError> {
        if self.can_ask(question) {
            return Ok(serde_json::from_value(json!({ "method": question.method, "params": question.params }))?);
        }
        let message =
            format!("This call needs {}, which the client does not support. Nothing was done.", question.capability);
        if self.is_legacy() {
            return Err(HandlerError::message(message));
        }
        let mut error =
            ErrorData::missing_required_client_capability(serde_json::from_value(json!({ question.capability: {} }))?);
        error.message = message.into();
        Err(Failure::Protocol(error).into())
    }

    /// Puts the questions to a client from before multi round-trip requests.
    pub(crate) async fn ask_directly(&self, required: InputRequiredResult) -> Result<(), HandlerError> {
        for (key, request) in required.input_requests.into_iter().flatten() {
            let request: ServerRequest = serde_json::from_value(json!(request))?;
            let answer = self.request.peer.send_request(request).await;
            let answer =
                answer.map_err(|_| HandlerError::message("The client gave no answer, so nothing was done."))?;
            lock(&self.dialogue).offered.insert(key, json!(answer));
        }
        Ok(())
    }
}
