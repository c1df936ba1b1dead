use crate::lint::{Group, Report, Rule, Subject};

pub const RULE: Rule = Rule {
    name: "boolean-schema",
    group: Group::Portability,
    reason: "`true` and `false` are schemas, but clients that expect an object for each property or item fail on \
        them.",
    fix: "write `{}` for `true`, and remove a property that is `false`",
    check,
};

fn check(subject: &Subject, report: &mut Report) {
    for node in subject.tool_input().filter(|node| {
        node.schema.is_boolean()
            && !["/additionalProperties", "/unevaluatedProperties", "/additionalItems", "/unevaluatedItems"]
                .iter()
                .any(|usual| node.pointer.ends_with(usual))
    }) {
        report.add(
            subject.input().place(node, ""),
            "a boolean in place of a schema fails in clients that expect an object",
        );
    }
}
