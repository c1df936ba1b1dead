//! Checks each declaration and puts the [`Model`] together.

use std::collections::HashMap;

use indexmap::IndexMap;
use serde_json::{Map, Value, json};

use super::{Item, Model, fixed, names, policy, schema};
use crate::diagnostic::Diagnostics;
use crate::runtime::declaration::{Declaration, Example, Identity, Kind};
use crate::runtime::policy::Policy;
use crate::runtime::schema::document::child_pointer;
use crate::runtime::schema::{Faults, Schema};
use crate::runtime::uri_template::UriTemplate;
use crate::spec::expand::{Expanded, Expander};
use crate::spec::folder::Folder;
use crate::spec::format::{self, Common, OWN_KEYS, Spec};
use crate::spec::structure::MISSING;
use crate::spec::tree::Spot;

const TOOL_OUTPUT_BYTES: u64 = 1 << 20;

pub fn build(spec: Spec, root: Spot, folder: &Folder, findings: &mut Diagnostics) -> Model {
    let defaults = policy::overlay(&Policy::default(), spec.policy.as_ref(), &root.child("policy"), findings);
    let mut builder = Builder { expander: Expander::new(folder, root.clone()), defaults, items: Vec::new(), findings };
    builder.each(Kind::Tool, spec.tools, &root, Builder::tool);
    builder.each(Kind::Resource, spec.resources, &root, Builder::resource);
    builder.each(Kind::Template, spec.resource_templates, &root, Builder::template);
    builder.each(Kind::Prompt, spec.prompts, &root, Builder::prompt);
    builder.repeats();
    let everywhere = builder.waivers(spec.allow, &root);
    builder
        .items
        .iter_mut()
        .for_each(|item| item.allow = everywhere.clone().into_iter().chain(item.allow.drain(..)).collect());
    let schemas = builder.shared_schemas(&root.child("schemas"));
    for key in ["name", "version"].into_iter().filter(|key| root.value()["server"][key] == "") {
        builder.findings.error(
            "wrong-value",
            root.child("server").child(key).place(),
            format!("the server's `{key}` is empty"),
        );
    }
    let server_info = published(&root.value()["server"], &["instructions"]);
    let identity = Identity { server_info, instructions: spec.server.instructions, cache: builder.defaults.cache };
    Model {
        identity,
        items: builder.items,
        schemas,
        names_itself: builder.expander.names_itself,
        files: builder.expander.files,
        root,
    }
}

/// An entry without `own_keys` and without keys that were left empty.
fn published(entry: &Value, own_keys: &[&str]) -> Value {
    let entries = entry
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(key, value)| !value.is_null() && !own_keys.contains(&key.as_str()));
    let tidy = |(key, value): (&String, &Value)| match (key.as_str(), value) {
        ("annotations", _) => (key.clone(), published(value, &[])),
        ("arguments" | "icons", Value::Array(each)) => {
            (key.clone(), each.iter().map(|one| published(one, &["schema"])).collect())
        }
        // The schemas are put back once their references are inlined.
        ("inputSchema" | "outputSchema", _) => (key.clone(), Value::Null),
        _ => (key.clone(), value.clone()),
    };
    Value::Object(entries.map(tidy).collect())
}

/// A variable of a template or an argument of a prompt.
struct Parameter {
    name: String,
    required: bool,
    schema: Value,
    spot: Spot,
}

struct Builder<'a> {
    expander: Expander<'a>,
    defaults: Policy,
    items: Vec<Item>,
    findings: &'a mut Diagnostics,
}

impl Builder<'_> {
    fn each<T>(&mut self, kind: Kind, entries: Option<Vec<T>>, root: &Spot, build: fn(&mut Self, T, Spot) -> Item) {
        for (index, entry) in entries.into_iter().flatten().enumerate() {
            let item = build(self, entry, root.child(kind.list_key()).child(index));
            self.items.push(item);
        }
    }

    fn item(&mut self, kind: Kind, common: Common, spot: Spot, input: Expanded) -> Item {
        if common.name.trim().is_empty() {
            self.findings.error("wrong-value", spot.child("name").place(), "the name is empty");
        }
        let module = common.handler.clone().unwrap_or_else(|| names::module(&common.name));
        if module != names::module(&module) {
            let finding = self.findings.error(
                "invalid-handler",
                spot.child("handler").place(),
                format!("`{module}` cannot name a Rust module"),
            );
            finding.help(format!("try `{}`", names::module(&module)));
        }
        let declaration = Declaration {
            kind,
            name: common.name,
            address: String::new(),
            published: published(spot.value(), &OWN_KEYS),
            input: (kind != Kind::Tool).then(|| input.schema.clone()),
            policy: policy::overlay(&self.defaults, common.policy.as_ref(), &spot.child("policy"), self.findings),
            read_only: false,
            subscribe: false,
            fixed: None,
            examples: Vec::new(),
        };
        Item {
            declaration,
            module,
            input,
            output: None,
            completes: false,
            allow: self.waivers(common.allow, &spot),
            spot,
        }
    }

    fn waivers(&mut self, written: Option<IndexMap<String, String>>, spot: &Spot) -> IndexMap<String, String> {
        let written = written.unwrap_or_default();
        let spot = spot.child("allow");
        // `rule: true` has been read as text by now, but it is no reason.
        for (rule, _) in written.iter().filter(|(_, reason)| ["", "true", "false"].contains(&reason.trim())) {
            let finding = self.findings.error(
                "missing-reason",
                spot.child(rule).key_place(),
                format!("the waiver of `{rule}` needs a reason"),
            );
            finding.help("say why the rule does not apply here; reviewers will read it");
        }
        written
    }

    fn expand(&mut self, spot: &Spot) -> Expanded {
        self.expander.expand(spot.value(), vec![(String::new(), spot.clone())], self.findings)
    }

    fn tool(&mut self, tool: format::Tool, spot: Spot) -> Item {
        let input = match tool.input_schema {
            Some(_) => self.expand(&spot.child("inputSchema")),
            None => self.object_of(Vec::new(), &spot),
        };
        let unresolved = input.schema == json!({}) && spot.value()["inputSchema"].get("$ref").is_some();
        if input.schema["type"] != "object" && !unresolved {
            let message =
                format!("the inputSchema of `{}` must have `type: object`", tool.common.name.replace(MISSING, "…"));
            let finding = self.findings.error("invalid-schema", input.spot("/type").place(), message);
            finding.help("MCP passes arguments as one object; for a tool without any, leave `inputSchema` out");
        }
        let mut item = self.item(Kind::Tool, tool.common, spot.clone(), input);
        item.output = tool.output_schema.map(|_| self.expand(&spot.child("outputSchema")));
        let declaration = &mut item.declaration;
        declaration.published["inputSchema"] = item.input.schema.clone();
        if let Some(output) = &item.output {
            declaration.published["outputSchema"] = output.schema.clone();
        }
        declaration.policy.max_output_bytes.get_or_insert(TOOL_OUTPUT_BYTES);
        declaration.read_only = tool.annotations.is_some_and(|claims| claims.read_only_hint == Some(true));
        let example = |example: format::Example| Example {
            arguments: example.arguments.unwrap_or_default().into(),
            result: example.result,
        };
        declaration.examples = tool.examples.into_iter().flatten().map(example).collect();
        let input = schema::compile(&item.input, self.findings);
        let output = item.output.as_ref().map(|output| schema::compile(output, self.findings));
        self.examples(&item, input, output);
        item
    }

    fn examples(&mut self, item: &Item, input: Option<Schema>, output: Option<Option<Schema>>) {
        for (index, example) in item.declaration.examples.iter().enumerate() {
            let spot = item.spot.child("examples").child(index);
            let mut report = |key: &str, faults: Option<Faults>| {
                for fault in faults.into_iter().flat_map(|faults| faults.0) {
                    let message = format!("the example's `{key}{}` {}", fault.pointer, fault.message);
                    self.findings.error("invalid-example", spot.child(key).join(&fault.pointer).place(), message);
                }
            };
            let unknown = item.declaration.policy.unknown_arguments;
            report(
                "arguments",
                input.as_ref().and_then(|input| input.admit(example.arguments.clone(), false, unknown).err()),
            );
            match (&example.result, &output) {
                (Some(result), Some(Some(output))) => report("result", output.validate(result).err()),
                (Some(result), None) if !result.is_string() => {
                    let finding = self.findings.error(
                        "invalid-example",
                        spot.child("result").place(),
                        "a tool with no `outputSchema` returns text",
                    );
                    finding.help("write the result in quotes, or declare an `outputSchema`");
                }
                _ => {}
            }
        }
    }

    fn resource(&mut self, resource: format::Resource, spot: Spot) -> Item {
        self.check_scheme(&resource.uri, &spot.child("uri"));
        if resource.uri.contains('{') && resource.uri.contains('}') {
            let finding =
                self.findings.error("invalid-uri", spot.child("uri").place(), "a resource's URI cannot have variables");
            finding.help("declare it under `resourceTemplates`, with `uriTemplate`");
        }
        let content = fixed::resource(&resource, &spot, &mut self.expander, self.findings);
        let input = self.object_of(Vec::new(), &spot);
        let mut item = self.item(Kind::Resource, resource.common, spot, input);
        item.declaration.address = resource.uri;
        item.declaration.subscribe = resource.subscribe == Some(true);
        item.declaration.fixed = content;
        item
    }

    fn template(&mut self, template: format::Template, spot: Spot) -> Item {
        let address = spot.child("uriTemplate");
        self.check_scheme(&template.uri_template, &address);
        let declared = template.variables.unwrap_or_default();
        let variables = match UriTemplate::parse(&template.uri_template) {
            Ok(parsed) => {
                for name in
                    declared.keys().filter(|name| !parsed.variables.iter().any(|variable| variable.name == **name))
                {
                    let place = spot.child("variables").child(name).key_place();
                    let known = parsed.variables.iter().map(|variable| variable.name.as_str());
                    self.findings
                        .error("unknown-variable", place, format!("the template has no variable `{name}`"))
                        .suggest(name, known);
                }
                parsed.variables
            }
            Err(_) if template.uri_template == MISSING => Vec::new(),
            Err(reason) => {
                self.findings.error(
                    "invalid-template",
                    address.place(),
                    format!("this template cannot be matched: {reason}"),
                );
                Vec::new()
            }
        };
        let mut parameters = Vec::new();
        for variable in &variables {
            let plain = if variable.list {
                json!({ "type": "array", "items": { "type": "string" } })
            } else {
                json!({ "type": "string" })
            };
            let written = declared.get(&variable.name);
            let spot = written.map_or_else(|| address.clone(), |_| spot.child("variables").child(&variable.name));
            parameters.push(Parameter {
                name: variable.name.clone(),
                required: variable.required,
                schema: written.cloned().unwrap_or(plain),
                spot,
            });
        }
        let input = self.object_of(parameters, &spot);
        for variable in &variables {
            let schema = &input.schema["properties"][&variable.name];
            if schema.get("type").is_some() && variable.list != schema::has_type(schema, "array") {
                let place = input.spot(&child_pointer("/properties", &variable.name)).place();
                let message = format!("`{0}` is a list exactly when the template writes it as `{0}*`", variable.name);
                self.findings
                    .error("invalid-template", place, message)
                    .help("make the schema's type and the template agree");
            }
        }
        let mut item = self.item(Kind::Template, template.common, spot, input);
        item.declaration.address = template.uri_template;
        item.declaration.subscribe = template.subscribe == Some(true);
        item.completes = template.complete == Some(true);
        item
    }

    fn prompt(&mut self, prompt: format::Prompt, spot: Spot) -> Item {
        let mut parameters: Vec<Parameter> = Vec::new();
        for (index, argument) in prompt.arguments.iter().flatten().enumerate() {
            let spot = spot.child("arguments").child(index);
            if argument.name != MISSING && parameters.iter().any(|earlier| earlier.name == argument.name) {
                self.findings.error(
                    "duplicate-name",
                    spot.child("name").place(),
                    format!("the argument `{}` is declared twice", argument.name),
                );
            }
            let mut schema = argument.schema.clone().unwrap_or(json!({ "type": "string" }));
            if let (Value::Object(keywords), Some(description)) = (&mut schema, &argument.description) {
                keywords.insert("description".into(), description.as_str().into());
            }
            parameters.push(Parameter {
                name: argument.name.clone(),
                required: argument.required == Some(true),
                schema,
                spot: spot.child("schema"),
            });
        }
        let messages = fixed::messages(&prompt, &spot, &self.items, self.findings);
        let input = self.object_of(parameters, &spot);
        let mut item = self.item(Kind::Prompt, prompt.common, spot, input);
        item.declaration.fixed = messages;
        item.completes = prompt.complete == Some(true);
        item
    }

    /// The schema of an object that holds `parameters`.
    fn object_of(&mut self, parameters: Vec<Parameter>, spot: &Spot) -> Expanded {
        let mut schema = json!({ "type": "object", "properties": {} });
        let mut origins = vec![(String::new(), spot.clone())];
        let required: indexmap::IndexSet<&str> =
            parameters.iter().filter(|each| each.required).map(|each| each.name.as_str()).collect();
        if parameters.is_empty() {
            schema["additionalProperties"] = false.into();
        } else if !required.is_empty() {
            schema["required"] = required.into_iter().collect();
        }
        for parameter in &parameters {
            origins.push((child_pointer("/properties", &parameter.name), parameter.spot.clone()));
            schema["properties"][&parameter.name] = parameter.schema.clone();
        }
        let expanded = self.expander.expand(&schema, origins, self.findings);
        if !parameters.is_empty() {
            schema::compile(&expanded, self.findings);
        }
        expanded
    }

    fn check_scheme(&mut self, uri: &str, spot: &Spot) {
        let scheme = uri.split_once(':').map_or("", |(scheme, _)| scheme);
        let is_scheme = scheme.starts_with(|c: char| c.is_ascii_alphabetic())
            && scheme.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c));
        if !is_scheme && uri != MISSING && !uri.starts_with('{') {
            let finding =
                self.findings.error("invalid-uri", spot.place(), format!("`{uri}` does not start with a URI scheme"));
            finding.help("write it like `notes://today`; a scheme has letters, digits, `+`, `-` and `.`");
        }
    }

    /// A shared schema is checked where it is used, in that schema's dialect; an unused one on its own.
    fn shared_schemas(&mut self, spot: &Spot) -> Vec<(String, Expanded)> {
        let used: std::collections::HashSet<String> = self
            .items
            .iter()
            .flat_map(Item::schemas)
            .flat_map(|schema| schema.shared.values())
            .map(|shared| shared.key.clone())
            .collect();
        let mut schemas = Vec::new();
        for (name, schema) in spot.value().as_object().unwrap_or(&Map::new()) {
            let own = spot.child(name);
            if !schema.is_object() && !schema.is_boolean() {
                self.findings.error(
                    "invalid-schema",
                    own.place(),
                    format!("the shared schema `{name}` must be a map of keywords"),
                );
                continue;
            }
            let reference = json!({ "$ref": format!("#{}", own.pointer.replace('%', "%25")) });
            let expanded = self.expander.expand(&reference, vec![(String::new(), own.clone())], self.findings);
            if !used.contains(&format!("#{}", own.pointer)) {
                schema::compile(&expanded, self.findings);
            }
            schemas.push((name.clone(), expanded));
        }
        schemas
    }

    fn repeats(&mut self) {
        // Templates that differ only in their variables' names match the same URIs.
        let unnamed = |part: &str| match part.split_once('}') {
            Some((names, after)) if !names.starts_with(['?', '&', ';']) => {
                format!("{}}}{after}", names.replace(|c: char| c.is_alphanumeric() || c == '_', ""))
            }
            _ => part.to_owned(),
        };
        let addresses: Vec<String> = self
            .items
            .iter()
            .map(|item| item.declaration.address.split_inclusive('{').map(unnamed).collect())
            .collect();
        let mut first: HashMap<(&str, &str, &str), &Item> = HashMap::new();
        for (item, address) in self.items.iter().zip(&addresses).filter(|(item, _)| item.name() != MISSING) {
            let (kind, address) = (item.kind().name(), address.as_str());
            let mut keys = vec![("name", kind, item.name()), ("handler", item.group(), &item.module)];
            keys.extend(item.completes.then_some(("handler", "completions", item.module.as_str())));
            keys.extend((!address.is_empty() && address != MISSING).then_some(("address", kind, address)));
            let clashes: Vec<_> = keys.into_iter().map(|key| (key, *first.entry(key).or_insert(item))).collect();
            let Some(((what, _, value), earlier)) =
                clashes.into_iter().find(|(_, earlier)| !std::ptr::eq(*earlier, item))
            else {
                continue;
            };
            let (key, message, remedy) = match what {
                "name" => ("name", format!("the {kind} `{value}` is declared twice"), "rename or remove one of them"),
                "handler" => (
                    "name",
                    format!("`{}` and `{}` would share the handler `{value}`", earlier.name(), item.name()),
                    "give one of them another `handler`",
                ),
                _ if item.kind() == Kind::Resource => {
                    ("uri", format!("the URI `{value}` is declared twice"), "change one of them")
                }
                _ => ("uriTemplate", format!("the template `{value}` is declared twice"), "change one of them"),
            };
            let help = format!("the first is on line {}; {remedy}", earlier.spot.place().line());
            self.findings.error("duplicate-name", item.spot.child(key).place(), message).help(help);
        }
    }
}
