//! One file for each rule. Its reason and fix are also what `mcpgen explain` and the docs print.

mod action_as_resource;
mod argument_name;
mod array_without_items;
mod boolean_schema;
mod choices_in_prose;
mod definitions;
mod hidden_characters;
mod hidden_instructions;
mod invalid_default;
mod invalid_header;
mod limit_in_prose;
mod lookaround;
mod missing_annotations;
mod missing_description;
mod no_boundary;
mod nullable;
mod object_without_properties;
mod public_cache;
mod root_combinator;
mod secret_argument;
mod secret_header;
mod too_many_tools;
mod tool_name;
mod type_array;
mod unbounded_input;
mod undeclared_required;
mod undescribed_argument;
mod unguarded_destructive;
mod unknown_keyword;
mod unknown_waiver;
mod unsatisfiable;
mod untyped_enum;
mod verb_contradicts_annotations;
mod workflow_in_description;

use super::Rule;

pub static RULES: &[Rule] = &[
    verb_contradicts_annotations::RULE,
    missing_annotations::RULE,
    missing_description::RULE,
    undescribed_argument::RULE,
    limit_in_prose::RULE,
    choices_in_prose::RULE,
    invalid_default::RULE,
    unsatisfiable::RULE,
    undeclared_required::RULE,
    unknown_keyword::RULE,
    action_as_resource::RULE,
    workflow_in_description::RULE,
    unknown_waiver::RULE,
    hidden_characters::RULE,
    hidden_instructions::RULE,
    unguarded_destructive::RULE,
    secret_argument::RULE,
    secret_header::RULE,
    public_cache::RULE,
    tool_name::RULE,
    argument_name::RULE,
    invalid_header::RULE,
    root_combinator::RULE,
    object_without_properties::RULE,
    array_without_items::RULE,
    lookaround::RULE,
    boolean_schema::RULE,
    nullable::RULE,
    too_many_tools::RULE,
    no_boundary::RULE,
    unbounded_input::RULE,
    type_array::RULE,
    definitions::RULE,
    untyped_enum::RULE,
];

/// A pattern over ASCII that ignores case. Without Unicode classes it compiles much sooner.
fn pattern(source: &str) -> regex::Regex {
    regex::RegexBuilder::new(source)
        .case_insensitive(true)
        .unicode(false)
        .build()
        .expect("each rule's test compiles its patterns")
}

/// The hosts that refuse, as a phrase.
fn hosts(verdicts: &[(&str, bool)]) -> Option<String> {
    let refusing: Vec<&str> = verdicts.iter().filter(|(_, refuses)| *refuses).map(|(host, _)| *host).collect();
    let (last, others) = refusing.split_last()?;
    Some(if others.is_empty() { (*last).to_owned() } else { format!("{} and {last}", others.join(", ")) })
}
