use crate::lint::{Group, Report, Rule, Subject};
use crate::model::hidden::first_hidden;

pub const RULE: Rule = Rule {
    name: "hidden-characters",
    group: Group::Safety,
    reason: "A model reads characters that a person cannot see. They can carry instructions past a review.",
    fix: "remove the character",
    check,
};

fn check(subject: &Subject, report: &mut Report) {
    for text in subject.published_texts().into_iter().chain(subject.fixed_texts()) {
        if let Some(character) = first_hidden(text.text) {
            report.add(text.place(), format!("this text holds the hidden character U+{:04X}", u32::from(character)));
        }
    }
}
