use crate::lint::{Group, Report, Rule, Subject};

pub const RULE: Rule = Rule {
    name: "missing-description",
    group: Group::Design,
    reason: "The description is all that a model knows about a declaration. Bedrock also refuses a tool whose \
        description is empty.",
    fix: "say what it does, what it returns and what it is not for",
    check,
};

fn check(subject: &Subject, report: &mut Report) {
    let description = subject.item.description().trim();
    let hosts = if subject.is_tool() && description.is_empty() { "; Bedrock refuses an empty one" } else { "" };
    if description.is_empty() || description.starts_with("TODO") {
        report.add(subject.place("description"), format!("`{}` is not described yet{hosts}", subject.item.name()));
    }
}
