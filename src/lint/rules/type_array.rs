use crate::lint::{Group, Report, Rule, Subject};

pub const RULE: Rule = Rule {
    name: "type-array",
    group: Group::Pedantic,
    reason: "Gemini is reported to refuse a list under `type`.",
    fix: "use `anyOf`, or one type with the property optional",
    check,
};

fn check(subject: &Subject, report: &mut Report) {
    for node in subject.tool_input().filter(|node| node.schema["type"].is_array()) {
        report.add(subject.input().place(node, "type"), "a list of types is reported to be refused by Gemini");
    }
}
