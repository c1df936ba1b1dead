use crate::lint::{Group, Report, Rule, Subject};
use crate::model::schema::has_type;

pub const RULE: Rule = Rule {
    name: "unbounded-input",
    group: Group::Pedantic,
    reason: "A string or list without a bound is limited only by the size of a request, which is megabytes.",
    fix: "add `maxLength` or `maxItems`",
    check,
};

fn check(subject: &Subject, report: &mut Report) {
    for node in subject.tool_input() {
        let lacks = |keywords: &[&str]| {
            keywords.iter().chain(&["enum", "const"]).all(|keyword| node.schema.get(keyword).is_none())
        };
        if has_type(node.schema, "string") && lacks(&["maxLength", "pattern", "format"]) {
            report.add(subject.input().place(node, ""), "this string can be of any length");
        } else if has_type(node.schema, "array") && lacks(&["maxItems"]) {
            report.add(subject.input().place(node, ""), "this list can be of any length");
        }
    }
}
