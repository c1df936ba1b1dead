use crate::lint::{Group, Report, Rule, Subject};

pub const RULE: Rule = Rule {
    name: "definitions",
    group: Group::Pedantic,
    reason: "Gemini is reported to refuse `$defs`.",
    fix: "move the definitions to the spec's `schemas`, which are inlined unless they are recursive",
    check,
};

fn check(subject: &Subject, report: &mut Report) {
    for node in subject.tool_input().filter(|node| node.schema.get("$defs").is_some()) {
        report.add(subject.input().place(node, "$defs"), "`$defs` is reported to be refused by Gemini");
    }
}
