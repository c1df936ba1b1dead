use std::collections::HashSet;

use mcpgen_runtime::schema::walk::pointer_keys;

use crate::lint::{Group, Report, Rule, Subject};
use crate::model::schema::has_type;

pub const RULE: Rule = Rule {
    name: "invalid-header",
    group: Group::Portability,
    reason: "Clients of MCP 2026-07-28 over HTTP drop a tool whose `x-mcp-header` is not a unique header token on \
        a string, integer or boolean that is reached through `properties` alone.",
    fix: "correct or remove `x-mcp-header`",
    check,
};

fn check(subject: &Subject, report: &mut Report) {
    let mut seen = HashSet::new();
    for node in subject.tool_input() {
        let Some(header) = node.schema.get("x-mcp-header") else { continue };
        let name = header.as_str().unwrap_or_default();
        let fault = match () {
            () if reqwest::header::HeaderName::try_from(name).is_err() => "is not a header name",
            () if !seen.insert(name.to_lowercase()) => "is used twice",
            () if !["string", "integer", "boolean"].iter().any(|kind| has_type(node.schema, kind)) => {
                "is not on a string, integer or boolean"
            }
            () if pointer_keys(&node.pointer).step_by(2).any(|step| step != "properties") => {
                "is not reached through `properties` alone"
            }
            () => continue,
        };
        report.add(
            subject.input().place(node, "x-mcp-header"),
            format!("{header} {fault}, so MCP clients over HTTP drop the tool"),
        );
    }
}
