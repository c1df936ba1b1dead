use crate::lint::{Group, Report, Rule, Subject};

pub const RULE: Rule = Rule {
    name: "missing-annotations",
    group: Group::Design,
    reason: "Without annotations a host must assume that the tool destroys things, so it asks about every call, \
        and people learn to approve without reading.",
    fix: "set `readOnlyHint`, and for a tool that writes also `destructiveHint`",
    check,
};

fn check(subject: &Subject, report: &mut Report) {
    let item = subject.item;
    if subject.is_tool() && !item.declaration.is_read_only() && item.annotations().destructive_hint.is_none() {
        let unsaid = if item.annotations().read_only_hint.is_none() { "changes anything" } else { "destroys anything" };
        report.add(subject.place("name"), format!("`{}` does not say whether it {unsaid}", item.name()));
    }
}
