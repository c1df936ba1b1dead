use crate::lint::{Group, Report, Rule, Subject};

pub const RULE: Rule = Rule {
    name: "root-combinator",
    group: Group::Portability,
    reason: "The Claude API refuses `oneOf`, `anyOf` and `allOf` at the root of an input schema, and VS Code \
        drops them.",
    fix: "move the choice into one argument, or split the tool",
    check,
};

fn check(subject: &Subject, report: &mut Report) {
    for root in subject.tool_input().take(1) {
        for keyword in ["oneOf", "anyOf", "allOf"].into_iter().filter(|keyword| root.schema.get(keyword).is_some()) {
            report.add(
                subject.input().place(root, keyword),
                format!("`{keyword}` at the root is refused by the Claude API and dropped by VS Code"),
            );
        }
    }
}
