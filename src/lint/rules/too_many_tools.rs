use mcpgen_runtime::catalog::Kind;

use crate::lint::{Group, Report, Rule, Subject};

pub const RULE: Rule = Rule {
    name: "too-many-tools",
    group: Group::Portability,
    reason: "VS Code sends at most 128 tools with a request, and every tool costs context.",
    fix: "split the server, or give tools `scopes` so that each caller sees fewer",
    check,
};

fn check(subject: &Subject, report: &mut Report) {
    let count = if subject.is_first() { subject.model.of_kind(Kind::Tool).count() } else { 0 };
    if count > 128 {
        report.add(
            subject.model.root.child("tools").place(),
            format!("{count} tools are more than the 128 that VS Code takes"),
        );
    }
}
