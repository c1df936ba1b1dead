//! A schema with its local references resolved.

use std::collections::HashMap;

use jsonschema::{Draft, uri};
use percent_encoding::percent_decode_str;
use serde_json::Value;

const BASE: &str = "mcpgen://schema/root";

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

/// A schema somewhere in a document.
pub struct Node<'a> {
    pub schema: &'a Value,
    pub pointer: String,
    /// Where `$ref` leads, when that is inside the document.
    pub target: Option<NodeId>,
    base: String,
}

pub type NodeId = usize;

/// Every schema in a document, the root first.
pub struct Document<'a> {
    pub draft: Draft,
    pub nodes: Vec<Node<'a>>,
    by_address: HashMap<*const Value, NodeId>,
    by_uri: HashMap<String, NodeId>,
}

impl<'a> Document<'a> {
    pub fn new(root: &'a Value) -> Self {
        let mut document = Self {
            draft: super::dialect(root),
            nodes: Vec::new(),
            by_address: HashMap::new(),
            by_uri: HashMap::from([(BASE.to_owned(), 0)]),
        };
        document.add(root, String::new(), BASE);
        // Resolving may add nodes: a reference can point below a keyword that no dialect knows.
        let mut next = 0;
        while next < document.nodes.len() {
            document.nodes[next].target = document.resolve(next);
            next += 1;
        }
        document
    }

    /// The node for a schema that lies inside this document.
    pub fn id(&self, schema: &Value) -> Option<NodeId> {
        self.by_address.get(&std::ptr::from_ref(schema)).copied()
    }

    /// The schema that `schema`'s `$ref` names.
    pub fn target(&self, schema: &Value) -> Option<&'a Value> {
        Some(self.nodes[self.nodes[self.id(schema)?].target?].schema)
    }

    fn add(&mut self, schema: &'a Value, pointer: String, outer_base: &str) -> NodeId {
        if let Some(known) = self.id(schema) {
            return known;
        }
        let id = self.nodes.len();
        let own_base = self.draft.id_of(schema).and_then(|own| join(outer_base, own.trim_end_matches('#')));
        if let Some(own_base) = &own_base {
            self.by_uri.insert(own_base.clone(), id);
        }
        let base = own_base.unwrap_or_else(|| outer_base.to_owned());
        let text = |keyword| schema.get(keyword).and_then(Value::as_str);
        let anchors = [text("$anchor"), text("$dynamicAnchor"), text("$id").and_then(|id| id.strip_prefix('#'))];
        for anchor in anchors.into_iter().flatten() {
            self.by_uri.insert(format!("{base}#{anchor}"), id);
        }
        self.by_address.insert(schema, id);
        self.nodes.push(Node { schema, pointer: pointer.clone(), target: None, base: base.clone() });
        for (step, inner) in subschemas(schema) {
            self.add(inner, format!("{pointer}{step}"), &base);
        }
        id
    }

    fn resolve(&mut self, id: NodeId) -> Option<NodeId> {
        let node = &self.nodes[id];
        let reference = node.schema.get("$ref")?.as_str()?;
        let (address, fragment) = reference.split_once('#').unwrap_or((reference, ""));
        let address = if address.is_empty() { node.base.clone() } else { join(&node.base, address)? };
        let fragment = percent_decode_str(fragment).decode_utf8().ok()?;
        if !fragment.is_empty() && !fragment.starts_with('/') {
            return self.by_uri.get(&format!("{address}#{fragment}")).copied();
        }
        let resource = &self.nodes[*self.by_uri.get(&address)?];
        let target = resource.schema.pointer(&fragment).filter(|found| found.is_object() || found.is_boolean())?;
        Some(self.add(target, format!("{}{fragment}", resource.pointer), &address))
    }
}

fn join(base: &str, reference: &str) -> Option<String> {
    let base = uri::from_str(base).ok()?;
    Some(uri::resolve_against(&base.borrow(), reference).ok()?.as_str().to_owned())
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
