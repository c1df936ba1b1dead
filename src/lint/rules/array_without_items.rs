use crate::lint::{Group, Report, Rule, Subject};
use crate::model::schema::has_type;

pub const RULE: Rule = Rule {
    name: "array-without-items",
    group: Group::Portability,
    reason: "VS Code refuses an array schema that has no `items`.",
    fix: "add `items`, even if it is `{}`",
    check,
};

fn check(subject: &Subject, report: &mut Report) {
    for node in subject.tool_input().filter(|node| has_type(node.schema, "array") && node.schema.get("items").is_none())
    {
        report.add(subject.input().place(node, ""), "an array without `items` is refused by VS Code");
    }
}
