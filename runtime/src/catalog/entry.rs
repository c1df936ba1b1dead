//! A declaration that is being served. Its schemas are compiled when they are first needed.

use std::sync::{Arc, OnceLock};

use futures::future::BoxFuture;
use serde_json::{Map, Value};

use super::backing::Backing;
use super::declaration::{CHECKED, Declaration, Kind, parse_generated};
use super::listing::SchemaText;
use crate::api::completion::Partial;
use crate::api::context::Call;
use crate::api::error::{Failure, Outcome};
use crate::api::output::Output;
use crate::schema::uri_template::UriTemplate;
use crate::schema::walk::{child_pointer, one_or_many};
use crate::schema::{Faults, Schema, UnknownArguments, traversal};

/// Starts the work on a call with the input `I`. The user's types of state and arguments are erased.
pub(crate) type Handler<I = Value> =
    Box<dyn Fn(&Entry, Arc<Call>, &I) -> Outcome<BoxFuture<'static, Outcome<Output>>> + Send + Sync>;

pub struct Entry {
    pub declaration: Declaration,
    pub(crate) backing: Backing<Handler>,
    pub(crate) completer: Option<Handler<Partial>>,
    pub(crate) template: Option<UriTemplate>,
    input: OnceLock<Box<Schema>>,
    output: OnceLock<Option<Box<Schema>>>,
    header_arguments: OnceLock<Vec<HeaderArgument>>,
}

/// An argument that clients repeat in an HTTP header, because its schema has `x-mcp-header`.
pub(crate) struct HeaderArgument {
    /// The keys that lead to it from the root of the arguments.
    pub path: Vec<String>,
    /// The header's name, after `Mcp-Param-`.
    pub suffix: String,
    pub is_integer: bool,
}

impl Entry {
    pub(crate) fn new(declaration: Declaration, backing: Backing<Handler>) -> Self {
        let template = declaration.listing.uri_template.as_deref().map(|text| UriTemplate::parse(text).expect(CHECKED));
        Self {
            declaration,
            backing,
            completer: None,
            template,
            input: OnceLock::new(),
            output: OnceLock::new(),
            header_arguments: OnceLock::new(),
        }
    }

    pub(crate) fn input(&self) -> &Schema {
        let Declaration { listing, parameters, .. } = &self.declaration;
        self.input.get_or_init(|| compile(listing.input_schema.as_ref().or(parameters.as_ref()).expect(CHECKED)))
    }

    pub(crate) fn output(&self) -> Option<&Schema> {
        self.output.get_or_init(|| self.declaration.listing.output_schema.as_ref().map(compile)).as_deref()
    }

    pub(crate) fn header_arguments(&self) -> &[HeaderArgument] {
        self.header_arguments.get_or_init(|| header_arguments(self.input().source(), &[]))
    }

    /// The arguments that the handler may see.
    pub(crate) fn validate(&self, arguments: Value) -> Outcome<Value> {
        let policy = &self.declaration.policy;
        let validated = match self.declaration.kind {
            Kind::Tool => self.input().admit(arguments, policy.coerce, policy.unknown_arguments),
            // The protocol carries these as strings, whatever their type.
            Kind::Prompt => self.input().admit(arguments, true, policy.unknown_arguments),
            Kind::Resource | Kind::Template => self
                .input()
                .admit(arguments, true, UnknownArguments::Refuse)
                .and_then(|variables| self.refuse_traversal(variables)),
        };
        validated.map_err(|faults| Failure::InvalidArguments(faults).into())
    }

    /// `arguments` with the defaults of top-level properties filled in.
    pub fn with_defaults(&self, arguments: &Value) -> Map<String, Value> {
        let mut filled = arguments.as_object().cloned().unwrap_or_default();
        for (name, schema) in properties(self.input().source()) {
            if let Some(default) = schema.get("default") {
                filled.entry(name).or_insert_with(|| default.clone());
            }
        }
        filled
    }

    fn refuse_traversal(&self, variables: Value) -> Result<Value, Faults> {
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

fn compile(schema: &SchemaText) -> Box<Schema> {
    Box::new(Schema::compile(parse_generated(schema.as_str())).expect(CHECKED))
}

fn properties(schema: &Value) -> impl Iterator<Item = (&String, &Value)> {
    schema["properties"].as_object().into_iter().flatten()
}

fn header_arguments(schema: &Value, parent: &[String]) -> Vec<HeaderArgument> {
    let mut found = Vec::new();
    for (name, property) in properties(schema) {
        let path = [parent, std::slice::from_ref(name)].concat();
        found.extend(header_arguments(property, &path));
        if let Some(suffix) = property["x-mcp-header"].as_str().filter(|suffix| !suffix.is_empty()) {
            found.push(HeaderArgument { path, suffix: suffix.into(), is_integer: property["type"] == "integer" });
        }
    }
    found
}
