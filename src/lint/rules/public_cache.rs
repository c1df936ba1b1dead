use mcpgen_runtime::catalog::Kind;

use crate::lint::{Group, Report, Rule, Subject};

pub const RULE: Rule = Rule {
    name: "public-cache",
    group: Group::Safety,
    reason: "A public cache serves one caller's answer to another, past any scope. The server sends `private` \
        instead, so the spec says what does not happen.",
    fix: "set `cache: { scope: private }`",
    check,
};

fn check(subject: &Subject, report: &mut Report) {
    let policy = &subject.item.declaration.policy;
    let is_cached = matches!(subject.item.kind(), Kind::Resource | Kind::Template);
    let asks_itself = subject.item.spot.value()["policy"]["cache"]["scope"] == "public";
    if policy.cache.public && (is_cached || asks_itself) && !policy.scopes.is_empty() {
        report.add(
            subject.place("policy"),
            format!("`{}` needs a scope, but asks for a public cache", subject.item.name()),
        );
    }
}
