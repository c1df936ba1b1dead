//! The spec format. These types read it, and `mcpgen schema` is derived from them.

use indexmap::IndexMap;
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::Deserialize;
use serde_json::{Map, Value};

/// The newest format that this mcpgen reads.
pub const VERSION: u64 = 1;

/// The keys of a declaration that are mcpgen's own, and so are never published.
pub const OWN_KEYS: [&str; 10] =
    ["policy", "handler", "allow", "examples", "subscribe", "complete", "text", "file", "variables", "messages"];

/// The JSON Schema of the format.
pub fn schema() -> Value {
    let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
    settings.into_generator().into_root_schema_for::<Spec>().to_value()
}

/// Declares a map of the format, whose keys are in camel case and closed to others.
macro_rules! maps {
    ($($item:item)*) => {$(
        #[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
        #[serde(rename_all = "camelCase")]
        #[schemars(deny_unknown_fields)]
        $item
    )*};
}

maps! {
    /// An MCP server's tools, resources and prompts.
    #[schemars(title = "mcpgen spec")]
    pub struct Spec {
        /// The version of this format. Absent means 1.
        #[schemars(range(min = 1))]
        pub mcpgen: Option<u64>,
        pub server: Server,
        /// Defaults for every declaration.
        pub policy: Option<Policy>,
        /// Lint rules to waive for every declaration, each with the reason.
        pub allow: Option<IndexMap<String, String>>,
        /// Shared schemas, used as `$ref: "#/schemas/Name"`. Each is one Rust type.
        pub schemas: Option<IndexMap<String, Value>>,
        /// Actions that the model chooses to take.
        pub tools: Option<Vec<Tool>>,
        /// Data that the application chooses to read.
        pub resources: Option<Vec<Resource>>,
        /// Families of resources, addressed by RFC 6570 URI templates.
        pub resource_templates: Option<Vec<Template>>,
        /// Workflows that the person chooses to start.
        pub prompts: Option<Vec<Prompt>>,
    }

    /// What the server says about itself.
    pub struct Server {
        pub name: String,
        #[schemars(extend("type" = ["string", "number"]))]
        pub version: String,
        pub title: Option<String>,
        pub description: Option<String>,
        /// Guidance for the model on how the declarations work together.
        pub instructions: Option<String>,
        pub icons: Option<Vec<Icon>>,
        pub website_url: Option<String>,
    }

    /// Guards that the server enforces.
    pub struct Policy {
        /// Calls for each caller and declaration, in a `second`, `minute` or `hour`. Default: `600/minute`.
        pub rate_limit: Option<String>,
        /// The handler is cancelled after this time, in `ms`, `s`, `m` or `h`. Default: `30s`.
        pub timeout: Option<String>,
        /// A larger result is an error. Default: 1 MiB for tools, otherwise no limit.
        #[schemars(range(min = 1))]
        pub max_output_bytes: Option<u64>,
        /// A caller needs all of these to list or use the declaration.
        pub scopes: Option<Vec<String>>,
        /// Ask the person before the handler runs. Default: false.
        pub confirm: Option<bool>,
        pub cache: Option<Cache>,
        /// Where a value fails the schema, read a string as the JSON it spells and null as absent. Default: true.
        pub coerce: Option<bool>,
        /// What happens to a key that the schema neither names nor allows. Default: refuse.
        pub unknown_arguments: Option<UnknownArguments>,
        /// Make terminal escapes and invisible characters in results visible. Default: true.
        pub sanitize: Option<bool>,
        /// Give each call a thread of its own, for a handler that blocks. Default: false.
        pub blocking: Option<bool>,
    }

    /// MCP's cache hints.
    pub struct Cache {
        /// How long a client may keep the answer, such as `5m`. Default: not at all.
        pub ttl: Option<String>,
        /// `public` lets one caller's answer be served to another. Default: private.
        pub scope: Option<CacheScope>,
    }

    pub struct Common {
        pub name: String,
        /// The name that people see.
        pub title: Option<String>,
        /// What the model reads: what this is for, and what it is not for.
        pub description: Option<String>,
        pub icons: Option<Vec<Icon>>,
        #[serde(rename = "_meta")]
        pub meta: Option<Map<String, Value>>,
        pub policy: Option<Policy>,
        /// The handler's Rust module name. Default: the name in snake case.
        pub handler: Option<String>,
        /// Lint rules to waive, each with the reason.
        pub allow: Option<IndexMap<String, String>>,
    }

    pub struct Tool {
        #[serde(flatten)]
        pub common: Common,
        /// The JSON Schema of the arguments, with `type: object`. Absent means no arguments.
        pub input_schema: Option<Map<String, Value>>,
        /// The JSON Schema of the structured result.
        pub output_schema: Option<Map<String, Value>>,
        pub annotations: Option<ToolAnnotations>,
        /// Calls with their results, for `mcpgen mock` and `cargo test`.
        pub examples: Option<Vec<Example>>,
    }

    /// Claims about a tool. They are not access control.
    pub struct ToolAnnotations {
        pub title: Option<String>,
        /// The tool changes nothing. Default: false.
        pub read_only_hint: Option<bool>,
        /// The tool may destroy or overwrite, not only add. Default: true.
        pub destructive_hint: Option<bool>,
        /// Repeating a call changes nothing more. Default: false.
        pub idempotent_hint: Option<bool>,
        /// The tool reaches things outside a closed domain. Default: true.
        pub open_world_hint: Option<bool>,
    }

    pub struct Example {
        pub arguments: Option<Map<String, Value>>,
        /// The structured result, or the text of a tool that has no `outputSchema`.
        pub result: Option<Value>,
    }

    pub struct Resource {
        #[serde(flatten)]
        pub common: Common,
        pub uri: String,
        pub mime_type: Option<String>,
        pub size: Option<u64>,
        pub annotations: Option<Annotations>,
        /// Let clients subscribe to changes.
        pub subscribe: Option<bool>,
        /// Fixed content, in place of a handler.
        pub text: Option<String>,
        /// A file beside the spec that holds fixed content.
        pub file: Option<String>,
    }

    pub struct Template {
        #[serde(flatten)]
        pub common: Common,
        pub uri_template: String,
        pub mime_type: Option<String>,
        pub annotations: Option<Annotations>,
        /// Let clients subscribe to changes.
        pub subscribe: Option<bool>,
        /// The JSON Schema of each variable. Default: a string.
        pub variables: Option<IndexMap<String, Value>>,
        /// Add a handler that suggests values. Enums are suggested without one.
        pub complete: Option<bool>,
    }

    pub struct Annotations {
        pub audience: Option<Vec<Role>>,
        #[schemars(range(min = 0, max = 1))]
        pub priority: Option<f64>,
        pub last_modified: Option<String>,
    }

    pub struct Prompt {
        #[serde(flatten)]
        pub common: Common,
        pub arguments: Option<Vec<Argument>>,
        /// Fixed messages, in place of a handler.
        pub messages: Option<Vec<Message>>,
        /// Add a handler that suggests values. Enums are suggested without one.
        pub complete: Option<bool>,
    }

    pub struct Argument {
        pub name: String,
        pub title: Option<String>,
        pub description: Option<String>,
        pub required: Option<bool>,
        /// The argument's JSON Schema. Default: a string.
        pub schema: Option<Value>,
    }

    pub struct Message {
        /// Default: user.
        pub role: Option<Role>,
        /// Text, with `{{ argument }}` placeholders.
        pub text: Option<String>,
        /// The URI of one of this server's resources, to embed. It takes placeholders too.
        pub resource: Option<String>,
    }

    pub struct Icon {
        pub src: String,
        pub mime_type: Option<String>,
        pub sizes: Option<Vec<String>>,
        pub theme: Option<Theme>,
    }
}

macro_rules! choices {
    ($($name:ident { $($choice:ident),* })*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
        #[serde(rename_all = "lowercase")]
        pub enum $name { $($choice),* }
    )*};
}

choices! {
    UnknownArguments { Refuse, Ignore }
    CacheScope { Private, Public }
    Role { User, Assistant }
    Theme { Light, Dark }
}
