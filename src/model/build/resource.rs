//! Resources and their templates.

use mcpgen_runtime::catalog::{Backing, Kind};
use mcpgen_runtime::schema::uri_template::UriTemplate;
use mcpgen_runtime::schema::walk::child_pointer;
use serde_json::json;

use super::{Builder, Parameter};
use crate::model::{Item, fixed, schema};
use crate::spec::format;
use crate::spec::structure::MISSING;
use crate::spec::tree::Spot;

impl Builder<'_> {
    pub(super) fn resource(&mut self, resource: format::Resource, spot: Spot) -> Item {
        self.check_scheme(&resource.uri, &spot.child("uri"));
        if resource.uri.contains('{') && resource.uri.contains('}') {
            let finding =
                self.findings.error("invalid-uri", spot.child("uri").place(), "a resource's URI cannot have variables");
            finding.help("declare it under `resourceTemplates`, with `uriTemplate`");
        }
        let content = fixed::resource(&resource, &spot, &mut self.expander, self.findings);
        let input = self.object_of(Vec::new(), &spot);
        let mut item = self.item(Kind::Resource, resource.common, spot, input);
        item.declaration.subscribe = resource.subscribe == Some(true);
        item.backing = content.map_or(Backing::Handler(()), Backing::Fixed);
        item
    }

    pub(super) fn template(&mut self, template: format::Template, spot: Spot) -> Item {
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
        item.declaration.subscribe = template.subscribe == Some(true);
        item.completes = template.complete == Some(true);
        item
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
}
