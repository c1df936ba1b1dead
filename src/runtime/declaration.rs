//! A tool, resource or prompt, as the generator hands it to the server.

use rmcp::model::Role;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::runtime::policy::{Cache, Policy};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Tool,
    Resource,
    Template,
    Prompt,
}

impl Kind {
    pub const ALL: [Self; 4] = [Self::Tool, Self::Resource, Self::Template, Self::Prompt];

    pub fn name(self) -> &'static str {
        match self {
            Self::Tool => "tool",
            Self::Resource => "resource",
            Self::Template => "template",
            Self::Prompt => "prompt",
        }
    }

    /// The key that holds declarations of this kind, in a spec and in MCP's lists.
    pub fn list_key(self) -> &'static str {
        match self {
            Self::Tool => "tools",
            Self::Resource => "resources",
            Self::Template => "resourceTemplates",
            Self::Prompt => "prompts",
        }
    }

    pub fn list_method(self) -> &'static str {
        match self {
            Self::Tool => "tools/list",
            Self::Resource => "resources/list",
            Self::Template => "resources/templates/list",
            Self::Prompt => "prompts/list",
        }
    }
}

/// JSON that stays unparsed until it is needed, so that a large server starts at once.
pub type Unparsed = Box<RawValue>;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Declaration<Json = Unparsed> {
    pub kind: Kind,
    pub name: String,
    /// The URI of a resource, or the URI template of a template.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub address: String,
    /// The entry in MCP's list, exactly as clients get it.
    pub published: Json,
    /// The schema of a template's variables or a prompt's arguments. A tool publishes its own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub input: Option<Json>,
    pub policy: Policy,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub read_only: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub subscribe: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fixed: Option<Fixed>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub examples: Vec<Example>,
}

/// Content that needs no handler.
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

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Example {
    pub arguments: Value,
    pub result: Option<Value>,
}

/// What the server says about itself.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Identity {
    pub server_info: Value,
    pub instructions: Option<String>,
    /// The cache hint for lists.
    pub cache: Cache,
}
