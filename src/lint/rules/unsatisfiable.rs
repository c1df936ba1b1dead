use serde_json::{Value, json};

use crate::lint::{Group, Report, Rule, Subject};

pub const RULE: Rule = Rule {
    name: "unsatisfiable",
    group: Group::Design,
    reason: "Constraints that contradict each other refuse every value, so the argument can never be used.",
    fix: "look for a minimum above a maximum, an `enum` of another type, or a `required` key that is not \
        allowed",
    check,
};

/// The usual ways to say "nothing" on purpose.
fn is_meant(schema: Option<&Value>) -> bool {
    schema.is_some_and(|schema| *schema == false || schema["not"] == json!({}) || schema["not"] == true)
}

fn check(subject: &Subject, report: &mut Report) {
    for schema in &subject.schemas {
        let options = jsonschema::canonical::options().offline().should_validate_formats(true);
        let Ok(prepared) = options.prepare(schema.document.nodes[0].schema) else { continue };
        let empty = prepared.unsatisfiable().unwrap_or_default();
        // The schemas around an empty one are often empty only because of it.
        let is_cause = |pointer: &str| {
            !empty.keys().any(|inner| {
                inner.strip_prefix(pointer).is_some_and(|rest| rest.starts_with('/'))
                    && !is_meant(schema.document.nodes[0].schema.pointer(inner))
            })
        };
        for node in schema
            .document
            .nodes
            .iter()
            .filter(|node| empty.contains_key(&node.pointer) && !is_meant(Some(node.schema)))
        {
            if is_cause(&node.pointer) {
                report.add(schema.place(node, ""), "no value can meet this schema");
            }
        }
    }
}
