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
    if policy.cache.public && !policy.scopes.is_empty() {
        report.add(subject.place("policy"), format!("`{}` needs a scope, but asks for a public cache", subject.item.name()));
    }
}
