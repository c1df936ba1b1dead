use std::sync::LazyLock;

use mcpgen_runtime::schema::walk::branches;
use regex::Regex;

use crate::lint::{Group, Report, Rule, Subject};
use crate::model::schema::has_type;

pub const RULE: Rule = Rule {
    name: "limit-in-prose",
    group: Group::Design,
    reason: "A limit that stands only in a description binds nobody: the server enforces the schema, not the \
        prose.",
    fix: "state the limit in the schema too, with `maximum`, `maxLength` or `maxItems`",
    check,
};

static LIMIT: LazyLock<Regex> = LazyLock::new(|| {
    super::pattern(concat!(
        r"(?<limit>\b(?:max|maximum|at most|up to|no more than|capped at|not exceed)(?: is| of|:|\.)? ?\d+",
        r"|\b(?:between|range:?|from) \d+ ?(?:and|to|-) ?\d+|\(\d+ ?(?:-|to) ?\d+[),])",
        r"(?: (?<unit>[a-z]+))?",
    ))
});

static LOWER_LIMIT: LazyLock<Regex> =
    LazyLock::new(|| super::pattern(r"\b(?:must be at least|min|minimum)(?: is| of|:)? \d+"));

fn check(subject: &Subject, report: &mut Report) {
    for (name, node) in subject.properties() {
        let lower = node.schema["description"].as_str().and_then(|text| LOWER_LIMIT.find(text));
        let is_number = has_type(node.schema, "integer") || has_type(node.schema, "number");
        if let Some(found) = lower.filter(|_| {
            is_number
                && ["minimum", "exclusiveMinimum", "enum"].iter().all(|keyword| node.schema.get(keyword).is_none())
        }) {
            report.add(
                subject.input().place(node, "description"),
                format!("`{name}` says \"{}\", but its schema has no minimum", found.as_str()),
            );
        }
        let Some(found) = node.schema["description"].as_str().and_then(|text| LIMIT.captures(text)) else { continue };
        let unit = found.name("unit").map_or("", |unit| unit.as_str()).to_lowercase();
        let is_unbounded = |schema: &serde_json::Value| {
            let lacks = |keywords: &[&str]| {
                keywords.iter().chain(&["enum", "const"]).all(|keyword| schema.get(keyword).is_none())
            };
            match () {
                () if unit.starts_with("char") => has_type(schema, "string") && lacks(&["maxLength", "pattern"]),
                () if has_type(schema, "array") => lacks(&["maxItems"]),
                () => {
                    (has_type(schema, "integer") || has_type(schema, "number"))
                        && lacks(&["maximum", "exclusiveMaximum"])
                }
            }
        };
        if std::iter::once(node.schema).chain(branches(node.schema)).any(is_unbounded) {
            let message = format!("`{name}` says \"{}\", but its schema has no such limit", found["limit"].trim());
            report.add(subject.input().place(node, "description"), message);
        }
    }
}
