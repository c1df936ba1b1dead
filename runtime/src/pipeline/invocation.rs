//! What a client asks of the pipeline, and what the guards know about it.

use std::sync::Arc;

use rmcp::model::InputResponses;
use serde_json::Value;

use crate::api::completion::Partial;
use crate::api::context::Call;
use crate::catalog::{Entry, Kind};

/// What a request names, with its unchecked input.
pub enum Target<'a> {
    Tool { name: &'a str, arguments: Value },
    Resource { uri: &'a str },
    Prompt { name: &'a str, arguments: Value },
    Completion { kind: Kind, key: &'a str, partial: Partial },
}

impl<'a> Target<'a> {
    pub fn method(&self) -> &'static str {
        match self {
            Self::Tool { .. } => "tools/call",
            Self::Resource { .. } => "resources/read",
            Self::Prompt { .. } => "prompts/get",
            Self::Completion { .. } => "completion/complete",
        }
    }

    pub fn uri(&self) -> Option<&'a str> {
        if let Self::Resource { uri } = self { Some(uri) } else { None }
    }
}

/// What a client sends back after it was asked for input. It is empty in a call's first round.
#[derive(Default)]
pub struct Round {
    pub answers: Option<InputResponses>,
    pub request_state: Option<String>,
}

/// What a handler is given. It is shared, because a handler that asks a question runs more than once.
#[derive(Clone)]
pub enum Input<Arguments = Arc<Value>> {
    Arguments(Arguments),
    Completion(Arc<Partial>),
}

/// A call to a known declaration, with valid input.
pub struct Invocation<'a> {
    pub call: &'a Arc<Call>,
    pub entry: &'a Arc<Entry>,
    pub input: Input,
}

impl Invocation<'_> {
    /// A completion has none.
    pub fn arguments(&self) -> Option<&Value> {
        if let Input::Arguments(arguments) = &self.input { Some(arguments) } else { None }
    }
}
