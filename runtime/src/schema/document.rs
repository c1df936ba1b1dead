//! A schema with its local references resolved.

use std::collections::HashMap;

use jsonschema::Draft;
use serde_json::Value;

use super::resolver::Resolver;
use super::validator::dialect;
use super::walk::subschemas;

/// A schema somewhere in a document.
pub struct Node<'a> {
    pub schema: &'a Value,
    pub pointer: String,
    /// Where `$ref` leads, when that is inside the document.
    pub target: Option<NodeId>,
}

pub type NodeId = usize;

/// Every schema in a document, the root first.
pub struct Document<'a> {
    pub draft: Draft,
    pub nodes: Vec<Node<'a>>,
    by_address: HashMap<*const Value, NodeId>,
}

impl<'a> Document<'a> {
    pub fn new(root: &'a Value) -> Self {
        let mut document = Self { draft: dialect(root), nodes: Vec::new(), by_address: HashMap::new() };
        document.add(root, String::new());
        let resolver = Resolver::new(root);
        // Resolving may add nodes: a reference can point below a keyword that no dialect knows.
        let mut next = 0;
        while let Some(node) = document.nodes.get(next) {
            let pointer = node.schema["$ref"].as_str().and_then(|reference| resolver.resolve(&node.pointer, reference));
            document.nodes[next].target =
                pointer.and_then(|pointer| Some(document.add(root.pointer(&pointer)?, pointer)));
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

    fn add(&mut self, schema: &'a Value, pointer: String) -> NodeId {
        if let Some(known) = self.id(schema) {
            return known;
        }
        let id = self.nodes.len();
        self.by_address.insert(schema, id);
        self.nodes.push(Node { schema, pointer: pointer.clone(), target: None });
        for (step, inner) in subschemas(schema) {
            self.add(inner, format!("{pointer}{step}"));
        }
        id
    }
}
