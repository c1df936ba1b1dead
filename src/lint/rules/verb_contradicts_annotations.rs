use crate::lint::{Group, Report, Rule, Subject};

pub const RULE: Rule = Rule {
    name: "verb-contradicts-annotations",
    group: Group::Design,
    reason: "Models choose a tool by its name, and hosts approve it by its annotations. When a `get_` writes or a \
        `delete_` claims to be read-only, one of them is misled.",
    fix: "rename the tool, or correct `readOnlyHint`",
    check,
};

const READING: &[&str] = &["get", "list", "search", "find", "read", "show", "describe", "lookup", "count", "view"];

pub const WRITING: &[&str] = &[
    "create", "delete", "remove", "update", "set", "add", "insert", "write", "edit", "close", "cancel", "send", "drop",
    "rename", "move", "upload", "deploy", "destroy", "kill", "restart", "reset", "revoke", "purge", "archive",
    "publish", "approve", "merge", "save",
];
/// Verbs that settle nothing, but after which a second word is a noun.
const EITHER: &[&str] = &[
    "check", "validate", "preview", "plan", "analyze", "inspect", "explain", "suggest", "estimate", "diff", "query",
    "fetch", "watch", "wait", "manage", "start", "stop",
];

pub const NOUNS: &[&str] = &["log", "logs", "history", "status", "guide", "policy", "config", "list", "reader"];

fn check(subject: &Subject, report: &mut Report) {
    if subject.item.declaration.is_read_only() && subject.item.annotations().destructive_hint == Some(true) {
        report.add(
            subject.place("annotations"),
            format!("`{}` claims to be both read-only and destructive", subject.item.name()),
        );
    }
    let words = subject.words();
    // A product's name often comes first, as in `slack_list_channels`.
    let is_verb = |word: &&String| {
        READING.contains(&word.as_str()) || WRITING.contains(&word.as_str()) || EITHER.contains(&word.as_str())
    };
    let Some(verb) = words
        .iter()
        .take(2)
        .chain(words.last().filter(|last| *last == "delete"))
        .find(is_verb)
        .filter(|_| subject.is_tool())
    else {
        return;
    };
    // As in `deploy_status` and `upload_history`.
    let is_noun = words.last().is_some_and(|last| NOUNS.contains(&last.as_str()))
        && ["deploy", "archive", "upload"].contains(&verb.as_str());
    let writes_too = words.windows(2).any(|pair| ["and", "or"].contains(&&*pair[0]));
    let claim = match subject.item.annotations().read_only_hint.or(subject
        .item
        .annotations()
        .destructive_hint
        .filter(|destroys| *destroys)
        .map(|_| false))
    {
        Some(true) if WRITING.contains(&verb.as_str()) && !is_noun => {
            "changes something, but the tool claims to be read-only"
        }
        Some(false) if READING.contains(&verb.as_str()) && !writes_too => "only reads, but the tool claims to write",
        _ => return,
    };
    report.add(subject.place("name"), format!("`{verb}` says that `{}` {claim}", subject.item.name()));
}
