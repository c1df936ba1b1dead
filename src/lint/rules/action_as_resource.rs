use mcpgen_runtime::catalog::Kind;

use super::verb_contradicts_annotations::{NOUNS, WRITING};
use crate::lint::{Group, Report, Rule, Subject};

pub const RULE: Rule = Rule {
    name: "action-as-resource",
    group: Group::Design,
    reason: "Hosts read resources without asking, and may cache or prefetch them. An action behind one runs \
        unapproved.",
    fix: "declare it as a tool",
    check,
};

fn check(subject: &Subject, report: &mut Report) {
    let is_resource = matches!(subject.item.kind(), Kind::Resource | Kind::Template);
    let words = subject.words();
    let opening = subject.item.description().split(' ').next().unwrap_or_default().to_lowercase();
    // Many verbs are nouns too, as in `deploy_log`; a description that opens with an article settles that.
    let is_noun = ["the", "a", "an", "every", "all", "how"].contains(&&*opening)
        || words.last().is_some_and(|last| NOUNS.contains(&&**last));
    let by_name = WRITING.contains(&&*words[0]) && !is_noun;
    let by_description = WRITING.contains(&opening.trim_end_matches('s'))
        && !["set", "archive", "update"].iter().any(|noun| opening.starts_with(noun));
    if is_resource && subject.item.has_handler() && (by_name || by_description) {
        report
            .add(subject.place("name"), format!("`{}` sounds like an action, but is a resource", subject.item.name()));
    }
}
