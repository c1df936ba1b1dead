use std::sync::LazyLock;

use regex::Regex;

use crate::lint::{Group, Report, Rule, Subject};

pub const RULE: Rule = Rule {
    name: "no-boundary",
    group: Group::Pedantic,
    reason: "A model picks the wrong tool most often among near neighbours. Saying what a tool is not for settles \
        that.",
    fix: "add a sentence such as \"Does not create or close incidents.\"",
    check,
};

static BOUNDARY: LazyLock<Regex> =
    LazyLock::new(|| super::pattern(r"\b(?:not|never|cannot|only|instead|rather than|except|without)\b|n't\b"));

fn check(subject: &Subject, report: &mut Report) {
    let description = subject.item.description();
    if subject.is_tool() && !description.is_empty() && !BOUNDARY.is_match(description) {
        report.add(
            subject.place("description"),
            format!("the description of `{}` never says what it is not for", subject.item.name()),
        );
    }
}
