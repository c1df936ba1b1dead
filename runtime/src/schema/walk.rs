//! Moving through a schema: JSON Pointers, and the keywords that hold other schemas.

use jsonschema::Draft;
use serde_json::Value;

/// One JSON Pointer step below `parent`.
pub fn child_pointer(parent: &str, key: &str) -> String {
    format!("{parent}/{}", key.replace('~', "~0").replace('/', "~1"))
}

/// The keys that a JSON Pointer passes through.
pub fn pointer_keys(pointer: &str) -> impl Iterator<Item = String> {
    pointer.split('/').skip(1).map(|key| key.replace("~1", "/").replace("~0", "~"))
}

/// The schemas directly inside `schema`, in any dialect, each with its pointer from `schema`.
pub fn subschemas(schema: &Value) -> Vec<(String, &Value)> {
    let mut found = Vec::new();
    for (keyword, value) in schema.as_object().into_iter().flatten() {
        match (keyword.as_str(), value) {
            (
                "properties" | "patternProperties" | "dependentSchemas" | "dependencies" | "$defs" | "definitions",
                Value::Object(named),
            ) => {
                let parent = format!("/{keyword}");
                found.extend(named.iter().map(|(name, inner)| (child_pointer(&parent, name), inner)));
            }
            ("allOf" | "anyOf" | "oneOf" | "prefixItems" | "items", Value::Array(listed)) => {
                found.extend(listed.iter().enumerate().map(|(at, inner)| (format!("/{keyword}/{at}"), inner)));
            }
            (
                "items"
                | "additionalItems"
                | "unevaluatedItems"
                | "contains"
                | "additionalProperties"
                | "unevaluatedProperties"
                | "propertyNames"
                | "not"
                | "if"
                | "then"
                | "else"
                | "contentSchema",
                _,
            ) => found.push((format!("/{keyword}"), value)),
            _ => {}
        }
    }
    found.retain(|(_, inner)| inner.is_object() || inner.is_boolean());
    found
}

/// The schemas that apply to the same value as `schema` does, apart from its `$ref`.
pub fn branches(schema: &Value) -> impl Iterator<Item = &Value> {
    let keywords = ["allOf", "anyOf", "oneOf", "not", "if", "then", "else"].into_iter();
    keywords.filter_map(|keyword| schema.get(keyword)).flat_map(one_or_many)
}

/// The items of an array, or else the value itself.
pub fn one_or_many(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

/// The schemas for an array's first items, and the one for all that follow.
pub fn item_schemas(draft: Draft, schema: &Value) -> (&[Value], Option<&Value>) {
    let (prefix, rest) = match (draft, schema.get("items")) {
        (Draft::Draft202012, items) => (schema.get("prefixItems"), items),
        (_, Some(prefix @ Value::Array(_))) => (Some(prefix), schema.get("additionalItems")),
        (_, items) => (None, items),
    };
    (prefix.map_or(&[], one_or_many), rest)
}

/// Whether `schema` holds a reference of any kind, at any depth.
pub fn has_reference(schema: &Value) -> bool {
    match schema {
        Value::Object(entries) => {
            entries.iter().any(|(key, inner)| key.starts_with('$') && key.ends_with("ef") || has_reference(inner))
        }
        Value::Array(items) => items.iter().any(has_reference),
        _ => false,
    }
}
