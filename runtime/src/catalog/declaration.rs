//! A tool, resource or prompt, as the generator hands it to the server.

use rmcp::model::Implementation;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::listing::{Annotations, Listing, SchemaText};
use super::policy::{Cache, Policy};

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

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Declaration {
    pub kind: Kind,
    pub listing: Listing,
    /// The schema of a template's variables or a prompt's arguments. A tool lists its own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parameters: Option<SchemaText>,
    pub policy: Policy,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub subscribe: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub examples: Vec<Example>,
}

impl Declaration {
    pub fn name(&self) -> &str {
        &self.listing.name
    }

    /// The URI of a resource, or the URI template of a template.
    pub fn address(&self) -> Option<&str> {
        self.listing.uri.as_deref().or(self.listing.uri_template.as_deref())
    }

    /// What a request names it by: its address if it has one, and otherwise its name.
    pub fn key(&self) -> &str {
        self.address().unwrap_or(self.name())
    }

    pub fn annotations(&self) -> &Annotations {
        static NONE: std::sync::LazyLock<Annotations> = std::sync::LazyLock::new(Annotations::default);
        self.listing.annotations.as_ref().unwrap_or_else(|| &NONE)
    }

    pub fn schemas(&self) -> impl Iterator<Item = &SchemaText> {
        [&self.listing.input_schema, &self.listing.output_schema, &self.parameters].into_iter().flatten()
    }

    /// Whether it is a tool that claims to change nothing.
    pub fn is_read_only(&self) -> bool {
        self.annotations().read_only_hint == Some(true)
    }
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
    pub server_info: Implementation,
    pub instructions: Option<String>,
    /// The cache hint for lists.
    pub cache: Cache,
}

/// The reason why what mcpgen wrote cannot fail to parse or compile.
pub(super) const CHECKED: &str = "mcpgen generates only declarations that it has checked";

pub(crate) fn parse_generated<T: DeserializeOwned>(json: &str) -> T {
    serde_json::from_str(json).expect(CHECKED)
}
