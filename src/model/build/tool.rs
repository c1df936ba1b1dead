//! A tool, with its schemas and examples.

use mcpgen_runtime::catalog::{Example, Kind, SchemaText};
use mcpgen_runtime::schema::{Faults, Schema};
use serde_json::json;

use super::Builder;
use crate::model::{Item, schema};
use crate::spec::format;
use crate::spec::structure::MISSING;
use crate::spec::tree::Spot;

const TOOL_OUTPUT_BYTES: u64 = 1 << 20;

impl Builder<'_> {
    pub(super) fn tool(&mut self, tool: format::Tool, spot: Spot) -> Item {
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
        // What is published has its references inlined.
        declaration.listing.input_schema = Some(SchemaText::new(&item.input.schema));
        declaration.listing.output_schema = item.output.as_ref().map(|output| SchemaText::new(&output.schema));
        declaration.policy.max_output_bytes.get_or_insert(TOOL_OUTPUT_BYTES);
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
}
