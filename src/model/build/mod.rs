//! Checks each declaration and puts the [`Model`] together.

mod repeats;
mod resource;
mod tool;

use indexmap::IndexMap;
use mcpgen_runtime::catalog::{Backing, Declaration, Identity, Kind, Policy, SchemaText};
use mcpgen_runtime::schema::walk::child_pointer;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use super::{Item, Model, fixed, names, policy, schema};
use crate::diagnostic::Diagnostics;
use crate::spec::expand::{Expanded, Expander};
use crate::spec::folder::Folder;
use crate::spec::format::{self, Common, Spec};
use crate::spec::structure::MISSING;
use crate::spec::tree::Spot;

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
    let server_info = published(&root.value()["server"]);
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

/// The part of a spec's entry that clients are told. `T` has no place for mcpgen's own keys.
///
/// The entry has passed the format's schema, or has been repaired until it does, so it fits `T`.
fn published<T: DeserializeOwned + Default>(entry: &Value) -> T {
    T::deserialize(entry).unwrap_or_default()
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
            listing: published(spot.value()),
            parameters: (kind != Kind::Tool).then(|| SchemaText::new(&input.schema)),
            policy: policy::overlay(&self.defaults, common.policy.as_ref(), &spot.child("policy"), self.findings),
            subscribe: false,
            examples: Vec::new(),
        };
        Item {
            declaration,
            backing: Backing::Handler(()),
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
        item.backing = messages.map_or(Backing::Handler(()), Backing::Fixed);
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
}
