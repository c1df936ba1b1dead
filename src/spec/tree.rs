//! Parsed YAML or JSON that remembers where each value stood.

use std::ops::Range;
use std::rc::Rc;

use indexmap::IndexMap;
use mcpgen_runtime::schema::walk::{child_pointer, pointer_keys};
use serde_json::Value;

use crate::diagnostic::{Place, Source};

#[derive(Clone)]
pub struct Node {
    pub span: Range<usize>,
    /// The span of the key that the node stands under.
    pub key: Option<Range<usize>>,
    pub content: Content,
}

#[derive(Clone)]
pub enum Content {
    Scalar(Value),
    List(Vec<Node>),
    Map(IndexMap<String, Node>),
}

impl Node {
    pub fn child(&self, key: &str) -> Option<&Node> {
        match &self.content {
            Content::Scalar(_) => None,
            Content::List(items) => items.get(key.parse::<usize>().ok()?),
            Content::Map(entries) => entries.get(key),
        }
    }

    pub fn to_value(&self) -> Value {
        match &self.content {
            Content::Scalar(value) => value.clone(),
            Content::List(items) => items.iter().map(Self::to_value).collect(),
            Content::Map(entries) => entries.iter().map(|(key, node)| (key.clone(), node.to_value())).collect(),
        }
    }
}

/// One parsed file.
pub struct Tree {
    /// The path from the spec's folder.
    pub file: String,
    pub source: Rc<Source>,
    pub root: Node,
    pub value: Value,
}

/// A value in a file, named by a JSON Pointer.
#[derive(Clone)]
pub struct Spot {
    pub tree: Rc<Tree>,
    pub pointer: String,
}

impl Spot {
    pub fn root(tree: Rc<Tree>) -> Self {
        Self { tree, pointer: String::new() }
    }

    pub fn child(&self, key: impl ToString) -> Self {
        Self { tree: self.tree.clone(), pointer: child_pointer(&self.pointer, &key.to_string()) }
    }

    pub fn join(&self, pointer: &str) -> Self {
        Self { tree: self.tree.clone(), pointer: format!("{}{pointer}", self.pointer) }
    }

    /// The value, or null if there is none.
    pub fn value(&self) -> &Value {
        self.tree.value.pointer(&self.pointer).unwrap_or(&Value::Null)
    }

    /// The node, or the nearest one around it that exists.
    pub fn node(&self) -> &Node {
        let found = pointer_keys(&self.pointer).try_fold(&self.tree.root, |node, key| node.child(&key).ok_or(node));
        found.unwrap_or_else(|nearest| nearest)
    }

    /// A scalar itself, or the key or name that stands for a larger value.
    pub fn place(&self) -> Place {
        let node = self.node();
        let span = match node.content {
            Content::Scalar(_) if !node.span.is_empty() => node.span.clone(),
            _ => node.key.clone().unwrap_or_else(|| node.child("name").unwrap_or(node).span.clone()),
        };
        Place { source: self.tree.source.clone(), span }
    }

    pub fn key_place(&self) -> Place {
        self.node().key.clone().map_or_else(|| self.place(), |span| Place { source: self.tree.source.clone(), span })
    }
}
