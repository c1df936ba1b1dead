//! One declaration, with the views of it that rules share.

use mcpgen_runtime::catalog::{Fixed, Kind};
use mcpgen_runtime::schema::document::{Document, Node};
use mcpgen_runtime::schema::walk::{child_pointer, pointer_keys};
use serde_json::Value;

use crate::diagnostic::Place;
use crate::model::{Item, Model, names};
use crate::spec::expand::Expanded;
use crate::spec::format::OWN_KEYS;
use crate::spec::tree::Spot;

pub struct Subject<'a> {
    pub model: &'a Model,
    pub item: &'a Item,
    /// The input schema, and then the output schema if there is one.
    pub schemas: Vec<Schema<'a>>,
}

pub struct Schema<'a> {
    expanded: &'a Expanded,
    pub document: Document<'a>,
}

/// Text that the model reads.
pub struct Text<'a> {
    pub text: &'a str,
    origin: Origin<'a>,
}

enum Origin<'a> {
    Spec(Spot),
    Schema(&'a Expanded, String),
}

impl Text<'_> {
    pub fn place(&self) -> Place {
        match &self.origin {
            Origin::Spec(spot) => spot.place(),
            Origin::Schema(expanded, pointer) => expanded.spot(pointer).place(),
        }
    }
}

impl Schema<'_> {
    /// Where `node` was written, or its `keyword` if one is given.
    pub fn place(&self, node: &Node, keyword: &str) -> Place {
        match keyword {
            "" => self.expanded.spot(&node.pointer).place(),
            _ => self.expanded.spot(&child_pointer(&node.pointer, keyword)).key_place(),
        }
    }
}

impl<'a> Subject<'a> {
    pub fn new(model: &'a Model, item: &'a Item) -> Self {
        let schemas = item.schemas().map(|expanded| Schema { expanded, document: Document::new(&expanded.schema) });
        Self { model, item, schemas: schemas.collect() }
    }

    pub fn is_tool(&self) -> bool {
        self.item.kind() == Kind::Tool
    }

    /// Whether findings on the server as a whole belong here.
    pub fn is_first(&self) -> bool {
        self.model.items.first().is_some_and(|first| std::ptr::eq(first, self.item))
    }

    pub fn place(&self, key: &str) -> Place {
        self.item.spot.child(key).place()
    }

    pub fn input(&self) -> &Schema<'a> {
        &self.schemas[0]
    }

    /// The schemas inside a tool's `inputSchema`, which is all that hosts pass to a model's API.
    pub fn tool_input(&self) -> impl Iterator<Item = &Node<'a>> {
        self.input().document.nodes.iter().filter(|_| self.is_tool())
    }

    /// The input's properties at any depth, with their names.
    pub fn properties(&self) -> impl Iterator<Item = (String, &Node<'a>)> {
        let is_property =
            |node: &&Node| node.pointer.rsplit_once('/').is_some_and(|(parent, _)| parent.ends_with("/properties"));
        self.input()
            .document
            .nodes
            .iter()
            .filter(is_property)
            .filter_map(|node| Some((pointer_keys(&node.pointer).last()?, node)))
    }

    /// The top-level properties.
    pub fn arguments(&self) -> impl Iterator<Item = (String, &Node<'a>)> {
        self.properties().filter(|(_, node)| node.pointer.matches('/').count() == 2)
    }

    /// The words of the declaration's name, in lower case.
    pub fn words(&self) -> Vec<String> {
        names::snake(self.item.name()).split('_').map(str::to_owned).collect()
    }

    /// Every string and key that is published, and the server's own with the first declaration.
    pub fn published_texts(&self) -> Vec<Text<'a>> {
        let mut texts = Vec::new();
        let mut gather = |value: &'a Value, origin: &dyn Fn(String) -> Origin<'a>| {
            strings(value, String::new(), &mut |text, pointer| texts.push(Text { text, origin: origin(pointer) }));
        };
        let spot = &self.item.spot;
        let is_listed_text = |key: &str| !OWN_KEYS.contains(&key) && !key.ends_with("Schema") && key != "icons";
        for (key, value) in spot.value().as_object().into_iter().flatten().filter(|(key, _)| is_listed_text(key)) {
            if let ("arguments", Value::Array(arguments)) = (key.as_str(), value) {
                // An argument's `schema` is mcpgen's own.
                for (index, argument) in arguments.iter().enumerate() {
                    for field in ["name", "title", "description"] {
                        gather(&argument[field], &|_| Origin::Spec(spot.child(key).child(index).child(field)));
                    }
                }
            } else {
                gather(value, &|pointer| Origin::Spec(spot.child(key).join(&pointer)));
            }
        }
        for expanded in self.item.schemas().filter(|_| self.is_tool()) {
            gather(&expanded.schema, &|pointer| Origin::Schema(expanded, pointer));
        }
        if self.is_first() {
            let root = &self.model.root;
            gather(&root.value()["server"], &|pointer| Origin::Spec(root.child("server").join(&pointer)));
        }
        texts
    }

    /// Fixed content, which the model reads once it is asked for.
    pub fn fixed_texts(&self) -> Vec<Text<'a>> {
        let at = |text: &'a str, spot| Text { text, origin: Origin::Spec(spot) };
        match self.item.fixed() {
            Some(Fixed::Text(text)) => vec![at(text, self.item.spot.child("text"))],
            Some(Fixed::Messages(messages)) => {
                let spot = |index| self.item.spot.child("messages").child(index);
                messages.iter().enumerate().map(|(index, message)| at(&message.template, spot(index))).collect()
            }
            _ => Vec::new(),
        }
    }
}

fn strings<'a>(value: &'a Value, pointer: String, found: &mut dyn FnMut(&'a str, String)) {
    match value {
        Value::String(text) => found(text, pointer),
        Value::Array(items) => {
            items.iter().enumerate().for_each(|(at, item)| strings(item, format!("{pointer}/{at}"), found))
        }
        Value::Object(entries) => {
            for (key, entry) in entries {
                let pointer = child_pointer(&pointer, key);
                if !key.bytes().all(|byte| byte.is_ascii_graphic()) {
                    found(key, pointer.clone());
                }
                strings(entry, pointer, found);
            }
        }
        _ => {}
    }
}
