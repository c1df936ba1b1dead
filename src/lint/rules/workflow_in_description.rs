use std::collections::HashSet;
use std::sync::LazyLock;

use mcpgen_runtime::catalog::Kind;
use regex::Regex;

use crate::lint::{Group, Report, Rule, Subject};

pub const RULE: Rule = Rule {
    name: "workflow-in-description",
    group: Group::Design,
    reason: "A tool's description is in the model's context for every request. A procedure that runs through \
        several tools costs tokens there, and competes with what the person asked for.",
    fix: "move the steps to a prompt, or to the server's `instructions`",
    check,
};

static STEP: LazyLock<Regex> = LazyLock::new(|| {
    super::pattern(
        r"(?m)(?:^|[ \t])\(?\d[.)] |\bstep \d|\b(?:first|then|next|after that|finally)\b,? (?:call|use|run)\b",
    )
});

static CALL: LazyLock<Regex> =
    LazyLock::new(|| super::pattern(r"(?:\d[.):]|\b(?:first|then|next|finally),?) (?:call|invoke)\b"));

fn check(subject: &Subject, report: &mut Report) {
    let description = subject.item.description();
    if !subject.is_tool() || STEP.find_iter(description).count() < 3 {
        return;
    }
    let words: HashSet<&str> = description.split(|c: char| !c.is_alphanumeric() && !"_-".contains(c)).collect();
    let others = subject
        .model
        .of_kind(Kind::Tool)
        .filter(|tool| tool.name() != subject.item.name() && words.contains(tool.name()));
    if others.count() >= 2 || CALL.find_iter(description).count() >= 2 {
        report.add(
            subject.place("description"),
            format!("the description of `{}` lays out a workflow", subject.item.name()),
        );
    }
}
