use mcpgen_runtime::text::closest;

use crate::lint::{Group, Report, Rule, Subject};

pub const RULE: Rule = Rule {
    name: "unknown-waiver",
    group: Group::Design,
    reason: "A waiver under a misspelt name waives nothing, and misleads the reviewer who sees it.",
    fix: "use a name that `mcpgen explain` lists",
    check,
};

fn check(subject: &Subject, report: &mut Report) {
    for name in subject.item.allow.keys().filter(|name| crate::lint::rule(name).is_none()) {
        let own = subject.item.spot.child("allow").child(name);
        let spot = if own.value().is_null() { subject.model.root.child("allow").child(name) } else { own };
        let likely = closest(name, super::RULES.iter().map(|rule| rule.name));
        let hint = likely.map_or(String::new(), |likely| format!("; did you mean `{likely}`?"));
        report.add(spot.key_place(), format!("there is no rule `{name}`{hint}"));
    }
}
