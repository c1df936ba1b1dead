//! A declaration at work: its schemas, compiled when first needed.

use std::sync::OnceLock;

use jsonschema::Validator;
use jsonschema::json::JsonText;
use rmcp::model::Tool;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::runtime::declaration::{Declaration, Kind, Unparsed};
use crate::runtime::error::{Failure, HandlerError};
use crate::runtime::policy::UnknownArguments;
use crate::runtime::schema::document::{child_pointer, one_or_many};
use crate::runtime::schema::{self, Faults, Schema};
use crate::runtime::traversal;
use crate::runtime::uri_template::UriTemplate;

/// `mcpgen check` has read and compiled every declaration that reaches a server.
pub(crate) const CHECKED: &str = "mcpgen generates only declarations that it has checked";

pub struct Entry {
    pub declaration: Declaration,
    pub(crate) template: Option<UriTemplate>,
    published: OnceLock<Value>,
    input: OnceLock<Schema>,
    output: OnceLock<Option<Validator<JsonText>>>,
    tool: OnceLock<Tool>,
    mirrors_headers: OnceLock<bool>,
}

impl Entry {
    pub fn parse(declaration: &str) -> Self {
        let declaration: Declaration = serde_json::from_str(declaration).expect(CHECKED);
        let is_template = declaration.kind == Kind::Template;
        let template = is_template.then(|| UriTemplate::parse(&declaration.address).expect(CHECKED));
        Self {
            declaration,
            template,
            published: OnceLock::new(),
            input: OnceLock::new(),
            output: OnceLock::new(),
            tool: OnceLock::new(),
            mirrors_headers: OnceLock::new(),
        }
    }

    pub fn published(&self) -> &Value {
        self.published.get_or_init(|| parse(&self.declaration.published))
    }

    pub fn input(&self) -> &Schema {
        self.input.get_or_init(|| {
            let source = self.declaration.input.as_ref().map_or_else(|| self.published()["inputSchema"].clone(), parse);
            Schema::compile(source).expect(CHECKED)
        })
    }

    pub fn output(&self) -> Option<&Validator<JsonText>> {
        let compile = || Some(schema::options_for().build(self.published().get("outputSchema")?).expect(CHECKED));
        self.output.get_or_init(compile).as_ref()
    }

    /// The published entry as one of rmcp's types.
    pub(crate) fn typed<T: DeserializeOwned>(&self) -> T {
        serde_json::from_str(self.declaration.published.get()).expect(CHECKED)
    }

    pub(crate) fn as_tool(&self) -> &Tool {
        self.tool.get_or_init(|| self.typed())
    }

    /// Whether a tool may have arguments that also travel in HTTP headers.
    pub(crate) fn mirrors_headers(&self) -> bool {
        *self.mirrors_headers.get_or_init(|| self.declaration.published.get().contains("x-mcp-header"))
    }

    /// The arguments that the handler may see.
    pub fn admit(&self, arguments: Value) -> Result<Value, HandlerError> {
        let policy = &self.declaration.policy;
        let admitted = match self.declaration.kind {
            Kind::Tool => self.input().admit(arguments, policy.coerce, policy.unknown_arguments),
            // The protocol carries these as strings, whatever their type.
            Kind::Prompt => self.input().admit(arguments, true, policy.unknown_arguments),
            Kind::Resource | Kind::Template => self
                .input()
                .admit(arguments, true, UnknownArguments::Refuse)
                .and_then(|variables| self.confined(variables)),
        };
        admitted.map_err(|faults| Failure::InvalidArguments(faults).into())
    }

    /// `arguments` with the defaults of top-level properties filled in.
    pub fn with_defaults(&self, arguments: &Value) -> Map<String, Value> {
        let mut filled = arguments.as_object().cloned().unwrap_or_default();
        for (name, schema) in self.input().source()["properties"].as_object().into_iter().flatten() {
            if let Some(default) = schema.get("default") {
                filled.entry(name).or_insert_with(|| default.clone());
            }
        }
        filled
    }

    fn confined(&self, variables: Value) -> Result<Value, Faults> {
        let mut faults = Faults::default();
        for variable in self.template.iter().flat_map(|template| &template.variables) {
            let pattern = self.input().source()["properties"][&variable.name]["pattern"].as_str();
            let may_be_absolute = variable.absolute || pattern.is_some_and(|pattern| pattern.starts_with("^/"));
            let values = one_or_many(&variables[&variable.name]);
            if values.iter().filter_map(Value::as_str).any(|text| traversal::escapes(text, may_be_absolute)) {
                faults.push(child_pointer("", &variable.name), "must not be an absolute path or climb with `..`");
            }
        }
        if faults.is_empty() { Ok(variables) } else { Err(faults) }
    }
}

fn parse(json: &Unparsed) -> Value {
    serde_json::from_str(json.get()).expect(CHECKED)
}
