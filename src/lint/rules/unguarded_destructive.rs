use crate::lint::{Group, Report, Rule, Subject};

pub const RULE: Rule = Rule {
    name: "unguarded-destructive",
    group: Group::Safety,
    reason: "`destructiveHint` is a claim that a host may ignore. With neither a scope nor a confirmation, anyone \
        who reaches the server can destroy things.",
    fix: "add `policy: { confirm: true }`, or `policy: { scopes: [...] }`",
    check,
};

fn check(subject: &Subject, report: &mut Report) {
    let (item, policy) = (subject.item, &subject.item.declaration.policy);
    let by_name = || {
        subject.words().iter().take(2).any(|word| ["delete", "remove", "drop", "destroy", "purge"].contains(&&**word))
    };
    if item.may_destroy()
        && (item.annotations().destructive_hint == Some(true) || by_name())
        && policy.scopes.is_empty()
        && !policy.confirm
    {
        report.add(
            subject.place("name"),
            format!("`{}` is destructive, and needs neither a scope nor a confirmation", item.name()),
        );
    }
}
