use mcpgen_runtime::catalog::Kind;
use mcpgen_runtime::schema::walk::branches;
use serde_json::Value;

use crate::lint::{Group, Report, Rule, Subject};

pub const RULE: Rule = Rule {
    name: "undescribed-argument",
    group: Group::Design,
    reason: "A model guesses the meaning and format of an argument that has no description.",
    fix: "add a `description`, with an example if the format matters",
    check,
};

fn check(subject: &Subject, report: &mut Report) {
    let document = &subject.input().document;
    let says_enough = |schema: &Value| {
        schema["description"].as_str().is_some_and(|text| !text.trim().is_empty())
            || schema.get("enum").or(schema.get("const")).is_some()
    };
    let is_described = |schema| {
        let mut near = std::iter::once(schema)
            .chain(branches(schema))
            .flat_map(|each| [Some(each), document.target(each)])
            .flatten();
        near.any(says_enough)
    };
    // A template's variables are not published.
    let arguments = subject.arguments().filter(|_| subject.item.kind() != Kind::Template);
    let bare: Vec<_> = arguments.filter(|(_, node)| !is_described(node.schema)).collect();
    if let Some((_, first)) = bare.first() {
        let names: Vec<&str> = bare.iter().map(|(name, _)| name.as_str()).collect();
        report.add(
            subject.input().place(first, ""),
            format!("`{}` does not describe `{}`", subject.item.name(), names.join("`, `")),
        );
    }
}
