use crate::lint::{Group, Report, Rule, Subject};

pub const RULE: Rule = Rule {
    name: "argument-name",
    group: Group::Portability,
    reason: "The Claude API takes top-level argument names of 1 to 64 of `A-Za-z0-9_.-`. Gemini also refuses `.`, \
        `-` and a leading digit.",
    fix: "use letters, digits and `_`, and start with a letter",
    check,
};

fn check(subject: &Subject, report: &mut Report) {
    for (name, node) in subject.arguments().filter(|_| subject.is_tool()) {
        let fits = |extra: &str| {
            (1..=64).contains(&name.len()) && name.chars().all(|c| c.is_ascii_alphanumeric() || extra.contains(c))
        };
        let starts_with_digit = name.starts_with(|first: char| first.is_ascii_digit());
        if let Some(hosts) =
            super::hosts(&[("the Claude API", !fits("_.-")), ("Gemini", !fits("_") || starts_with_digit)])
        {
            report.add(subject.input().place(node, ""), format!("the argument name `{name}` is refused by {hosts}"));
        }
    }
}
