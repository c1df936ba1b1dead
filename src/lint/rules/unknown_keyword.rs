use jsonschema::Draft;

use crate::lint::{Group, Report, Rule, Subject};
use crate::spec::expand::ANNOTATIONS;

pub const RULE: Rule = Rule {
    name: "unknown-keyword",
    group: Group::Design,
    reason: "A validator passes over a keyword that its dialect does not define, so what the keyword promises is \
        not enforced.",
    fix: "use a keyword of the schema's dialect, or start the name with `x-` if it is your own",
    check,
};

/// These promise no constraint, or have a rule of their own.
const HARMLESS: &[&str] = &[
    "$schema",
    "$defs",
    "definitions",
    "dependencies",
    "nullable",
    "example",
    "enumNames",
    "discriminator",
    "markdownDescription",
];

fn check(subject: &Subject, report: &mut Report) {
    for schema in &subject.schemas {
        let draft = schema.document.draft;
        for node in &schema.document.nodes {
            for keyword in node.schema.as_object().into_iter().flat_map(|keywords| keywords.keys()) {
                let is_fine =
                    keyword.starts_with("x-") || HARMLESS.contains(&&**keyword) || ANNOTATIONS.contains(&&**keyword);
                let is_shadowed = draft == Draft::Draft7 && keyword != "$ref" && node.schema.get("$ref").is_some();
                if !is_fine && !draft.is_known_keyword(keyword) {
                    report.add(
                        schema.place(node, keyword),
                        format!("`{keyword}` means nothing in this schema's dialect"),
                    );
                } else if !is_fine && is_shadowed && keyword != "type" {
                    report.add(schema.place(node, keyword), format!("draft-07 ignores `{keyword}` beside `$ref`"));
                }
            }
        }
    }
}
