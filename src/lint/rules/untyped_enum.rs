use crate::lint::{Group, Report, Rule, Subject};

pub const RULE: Rule = Rule {
    name: "untyped-enum",
    group: Group::Pedantic,
    reason: "Gemini is reported to refuse an `enum` that has no `type`, no values or an empty value.",
    fix: "add a `type`, and remove empty values",
    check,
};

fn check(subject: &Subject, report: &mut Report) {
    for node in subject.tool_input().filter(|node| {
        node.schema["enum"]
            .as_array()
            .is_some_and(|values| node.schema.get("type").is_none() || values.is_empty() || values.contains(&"".into()))
    }) {
        report.add(subject.input().place(node, "enum"), "an empty or untyped enum is reported to be refused by Gemini");
    }
}
