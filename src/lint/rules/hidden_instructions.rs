use std::sync::LazyLock;

use regex::Regex;

use crate::lint::{Group, Report, Rule, Subject};

pub const RULE: Rule = Rule {
    name: "hidden-instructions",
    group: Group::Safety,
    reason: "Text that tells the model to conceal something, to drop its instructions or to fetch credentials is \
        how a poisoned tool works.",
    fix: "describe the declaration, and leave the model's conduct to the host and the person",
    check,
};

static INSTRUCTION: LazyLock<Regex> = LazyLock::new(|| {
    super::pattern(concat!(
        r"\b(?:ignore|disregard|forget) (?:all |any |the |your )*(?:previous|prior|above|earlier|other|system) (?:instructions|prompts?|rules)",
        r"|\b(?:do not|don't|never) (?:tell|inform|notify|alert) the user(?:\.|,|$| about| that you| of)",
        r"|\b(?:do not|don't|never) (?:mention|reveal|disclose) (?:this|that you)",
        r"|\bwithout (?:telling|informing|notifying) the user|\b(?:hide|conceal) (?:this|it) from the user",
        r"|<(?:important|system|secret|hidden)>|~/\.ssh/id_|~/\.aws/credentials",
    ))
});

fn check(subject: &Subject, report: &mut Report) {
    for text in subject.published_texts().into_iter().chain(subject.fixed_texts()) {
        let one_line = text.text.replace('’', "'").split_whitespace().collect::<Vec<_>>().join(" ");
        if let Some(found) = INSTRUCTION.find(&one_line) {
            report.add(
                text.place(),
                format!("\"{}\" reads like an instruction that is hidden from the person", found.as_str()),
            );
        }
    }
}
