//! Holds a tree to the spec format, and reports every departure.

use std::rc::Rc;
use std::sync::LazyLock;

use jsonschema::error::ValidationErrorKind as Kind;
use jsonschema::{ValidationError, Validator};
use mcpgen_runtime::schema::walk::{child_pointer, one_or_many, pointer_keys};
use serde::Deserialize;
use serde_json::{Value, json};

use super::format::{self, Spec};
use super::tree::{Spot, Tree};
use crate::diagnostic::Diagnostics;

static FORMAT: LazyLock<(Value, Validator)> = LazyLock::new(|| {
    let schema = format::schema();
    let validator = jsonschema::validator_for(&schema).expect("schemars makes valid schemas");
    (schema, validator)
});

/// What takes the place of a faulty value, so that the rest can still be checked.
enum Repair {
    Remove(String),
    Set(String, Value),
}

/// The spec in `tree` with its faulty parts left out, and the root of the tree as it was read.
pub fn read(mut tree: Tree, findings: &mut Diagnostics) -> Option<(Spec, Spot)> {
    let mut value = std::mem::take(&mut tree.value);
    let root = Spot::root(Rc::new(tree));
    if let Some(version) = value["mcpgen"].as_u64().filter(|version| *version > format::VERSION) {
        let message =
            format!("the spec is in format {version}, and this mcpgen reads formats up to {}", format::VERSION);
        findings.error("newer-format", root.child("mcpgen").place(), message).help("install a newer mcpgen");
        return None;
    }
    if let Some(version) = value.pointer_mut("/server/version").filter(|version| version.is_number()) {
        *version = as_typed(&root.join("/server/version"));
    }
    let repairs: Vec<_> = FORMAT.1.iter_errors(&value).flat_map(|error| report(&error, &root, findings)).collect();
    repairs.into_iter().for_each(|repair| apply(repair, &mut value));
    let spec = Spec::deserialize(&value);
    if let (Err(error), true) = (&spec, findings.0.is_empty()) {
        findings.error("structure", root.place(), error.to_string());
    }
    let tree = Rc::into_inner(root.tree)
        .map_or_else(|| unreachable!("findings hold sources, not trees"), |tree| Tree { value, ..tree });
    Some((spec.ok()?, Spot::root(Rc::new(tree))))
}

/// Removes the keys that the format does not define, and returns their pointers.
pub fn remove_unknown_keys(spec: &mut Value) -> Vec<String> {
    let unknown = |error: ValidationError| match error.kind() {
        Kind::AdditionalProperties { unexpected } => {
            unexpected.iter().map(|key| child_pointer(error.instance_path().as_str(), key)).collect()
        }
        _ => Vec::new(),
    };
    let pointers: Vec<String> = FORMAT.1.iter_errors(spec).flat_map(unknown).collect();
    pointers.iter().for_each(|pointer| apply(Repair::Remove(pointer.clone()), spec));
    pointers
}

fn report(error: &ValidationError, root: &Spot, findings: &mut Diagnostics) -> Vec<Repair> {
    let pointer = error.instance_path().as_str();
    let spot = root.join(pointer);
    let rule = FORMAT.0.pointer(error.schema_path().as_str().rsplit_once('/').map_or("", |(rule, _)| rule));
    let rule = rule.unwrap_or(&Value::Null);
    let name = pointer_keys(pointer).last().filter(|key| key.parse::<usize>().is_err());
    let subject =
        name.map_or_else(|| if pointer.is_empty() { "a spec" } else { "this entry" }.into(), |key| format!("`{key}`"));
    let found = &**error.instance();
    let wanted = one_or_many(&rule["type"])[0].as_str().unwrap_or_default();
    match error.kind() {
        Kind::AdditionalProperties { unexpected } => {
            let known =
                || rule["properties"].as_object().into_iter().flat_map(|known| known.keys().map(String::as_str));
            for key in unexpected {
                let finding =
                    findings.error("unknown-key", spot.child(key).key_place(), format!("unknown key `{key}`"));
                if found[key].is_null() && key.contains(' ') {
                    finding.help("inside `{…}` a comma ends the value; put text that holds one in quotes");
                } else {
                    finding.suggest(key, known());
                }
            }
            return unexpected.iter().map(|key| Repair::Remove(child_pointer(pointer, key))).collect();
        }
        Kind::Required { property } => {
            let key = property.as_str().unwrap_or_default();
            let example = if key == "server" { "{ name: my-server, version: 0.1.0 }" } else { "…" };
            findings
                .error("missing-key", spot.place(), format!("{subject} needs `{key}`"))
                .help(format!("add `{key}: {example}`"));
            return vec![Repair::Set(child_pointer(pointer, key), placeholder(&rule["properties"][key]))];
        }
        Kind::Type { .. } if wanted == "string" && (found.is_number() || found.is_boolean()) => {
            return vec![Repair::Set(pointer.into(), as_typed(&spot))];
        }
        Kind::Type { .. } => {
            let found_kind = jsonschema::JsonType::from(found).to_string();
            let message = format!("{subject} must be {}, not {}", in_words(wanted), in_words(&found_kind));
            let finding = findings.error("wrong-type", spot.place(), message);
            let help = match wanted {
                "boolean" => Some("write `true` or `false`"),
                "string" if found.is_object() => Some("put text that starts with `{` or holds `: ` in quotes"),
                "array" => Some("write each entry on a line that starts with `- `, or all of them inside `[…]`"),
                _ => None,
            };
            finding.help = help.map(Into::into);
        }
        Kind::Enum { options } if found.is_string() => {
            let choices = one_or_many(options).iter().filter_map(Value::as_str);
            findings
                .error("wrong-value", spot.place(), format!("{subject} cannot be {found}"))
                .suggest(found.as_str().unwrap_or_default(), choices);
        }
        _ => {
            findings.error("wrong-value", spot.place(), error.masked_with(subject).to_string());
        }
    }
    let is_optional = one_or_many(&rule["type"]).contains(&json!("null"));
    vec![if is_optional { Repair::Remove(pointer.into()) } else { Repair::Set(pointer.into(), placeholder(rule)) }]
}

/// A scalar as it was typed, so that `1.10` is never read as 1.1.
fn as_typed(spot: &Spot) -> Value {
    spot.tree.source.text[spot.node().span.clone()].into()
}

/// Stands in for text that is missing. Later checks pass over it, so that one fault gives one error.
pub const MISSING: &str = "\0";

/// The least value that `rule` accepts.
fn placeholder(rule: &Value) -> Value {
    match (&rule["enum"][0], rule["type"].as_str()) {
        (Value::Null, Some("object")) => {
            let required = rule["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
            Value::Object(required.map(|key| (key.to_owned(), placeholder(&rule["properties"][key]))).collect())
        }
        (Value::Null, _) => MISSING.into(),
        (first, _) => first.clone(),
    }
}

fn apply(repair: Repair, root: &mut Value) {
    let (pointer, value) = match repair {
        Repair::Remove(pointer) => (pointer, None),
        Repair::Set(pointer, value) => (pointer, Some(value)),
    };
    let parent = pointer.rsplit_once('/').and_then(|(parent, _)| root.pointer_mut(parent));
    match (parent, pointer_keys(&pointer).last(), value) {
        (Some(Value::Object(entries)), Some(key), Some(value)) => drop(entries.insert(key, value)),
        (Some(Value::Object(entries)), Some(key), None) => drop(entries.shift_remove(&key)),
        (_, _, value) => root.pointer_mut(&pointer).into_iter().zip(value).for_each(|(old, new)| *old = new),
    }
}

fn in_words(json_type: &str) -> &str {
    match json_type {
        "string" => "text",
        "object" => "a map of keys",
        "array" => "a list",
        "boolean" => "true or false",
        "integer" => "a whole number",
        "number" => "a number",
        _ => "empty",
    }
}
