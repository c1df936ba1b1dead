//! What answers the calls to a declaration.

use rmcp::model::Role;
use serde::{Deserialize, Serialize};

/// The generator knows only that there is a handler, so its `H` is `()`. A server holds the function.
#[derive(Clone, Debug, PartialEq)]
pub enum Backing<H = ()> {
    Handler(H),
    Fixed(Fixed),
}

/// Content that stands in the spec.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Fixed {
    Text(String),
    /// Bytes, in Base64.
    Blob(String),
    Messages(Vec<FixedMessage>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FixedMessage {
    pub role: Role,
    /// Text with `{{ argument }}` placeholders.
    pub template: String,
    /// Whether the text is the URI of a resource to embed.
    pub embeds: bool,
}
