use crate::lint::{Group, Report, Rule, Subject};
use crate::model::schema::has_type;

pub const RULE: Rule = Rule {
    name: "object-without-properties",
    group: Group::Portability,
    reason: "OpenAI refuses an object schema that has no `properties`.",
    fix: "add `properties`, even if it is `{}`",
    check,
};

fn check(subject: &Subject, report: &mut Report) {
    for node in subject.tool_input().filter(|node| {
        has_type(node.schema, "object")
            && ["properties", "$ref", "allOf", "anyOf", "oneOf"]
                .iter()
                .all(|keyword| node.schema.get(keyword).is_none())
            && (node.pointer.is_empty() || node.schema.get("additionalProperties").is_none())
    }) {
        report.add(subject.input().place(node, ""), "an object without `properties` is refused by OpenAI");
    }
}
