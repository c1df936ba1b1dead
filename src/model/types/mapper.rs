//! Turns the shapes of schemas into named Rust types.

use std::collections::HashMap;

use mcpgen_runtime::schema::document::Document;
use mcpgen_runtime::schema::shape::{Numbers, Object, Objects, Shape, ShapeId, Shapes, Strings};
use mcpgen_runtime::schema::{Faults, UnknownArguments, conform};
use serde_json::Value;

use super::{Body, Definition, Field, Fields, Presence, Type, Types, Variant};
use crate::model::Model;
use crate::model::names::{self, Scope};
use crate::model::schema::Judge;
use crate::spec::expand::{Expanded, Shared};

pub fn map(model: &Model) -> Types {
    let mut shared = Module::new();
    // The spec's own names come first, so that no helper type takes one.
    let declared: HashMap<String, String> =
        model.schemas.iter().map(|(name, _)| (name.clone(), shared.claim_shared(&names::camel(name)))).collect();
    let mut registry = Registry { shared, declared, known: HashMap::new() };
    let mut items = Vec::new();
    for item in &model.items {
        let mut local = Module::new();
        for (name, schema) in ["Args", "Output"].into_iter().zip(item.schemas()) {
            let root = registry.map(schema, &mut local, Wish::Exactly(name));
            if root != (Type::Named { name: name.into(), shared: false }) {
                // `Args` carries its declaration, so no two declarations can share it.
                let body = if name == "Args" { Body::Wrapper(root) } else { Body::Alias(root) };
                local.definitions.push(Definition { name: name.into(), description: String::new(), body });
            }
        }
        items.push(local.definitions);
    }
    for (name, schema) in &model.schemas {
        let root = registry.map(schema, &mut Module::new(), Wish::Like(name, ""));
        let name = &registry.declared[name];
        // Its first use may have put a description of its own beside the `$ref`.
        if let Some(definition) = registry.shared.definitions.iter_mut().find(|definition| definition.name == *name) {
            definition.description = schema.schema["description"].as_str().unwrap_or_default().into();
        } else {
            registry.shared.definitions.push(Definition {
                name: name.clone(),
                description: String::new(),
                body: Body::Alias(root),
            });
        }
    }
    registry.shared.definitions.sort_by(|a, b| a.name.cmp(&b.name));
    Types { shared: registry.shared.definitions, items }
}

struct Module {
    scope: Scope,
    definitions: Vec<Definition>,
}

impl Module {
    fn new() -> Self {
        Self { scope: Scope::reserving(&names::PRELUDE), definitions: Vec::new() }
    }

    fn claim_shared(&mut self, name: &str) -> String {
        self.scope.claim(&[name.to_owned(), format!("{name}Schema")], "")
    }
}

/// What all of a spec's schemas have in common.
struct Registry {
    shared: Module,
    /// The Rust name of each entry of `schemas`.
    declared: HashMap<String, String>,
    known: HashMap<String, Mapped>,
}

impl Registry {
    fn map(&mut self, expanded: &Expanded, local: &mut Module, wish: Wish) -> Type {
        let document = Document::new(&expanded.schema);
        let shapes = Shapes::of(&document);
        let applies_defaults = !matches!(wish, Wish::Exactly("Output"));
        let judge = Judge::new(&document);
        let mut mapper = Mapper {
            registry: self,
            local,
            expanded,
            document: &document,
            shapes: &shapes,
            judge,
            known: HashMap::new(),
            in_shared: false,
            applies_defaults,
        };
        // A type named `Output` cannot also stand inside an `Option` of that name.
        let wish = if shapes[shapes.root()].null && matches!(wish, Wish::Exactly(_)) {
            Wish::Like("OutputValue", "")
        } else {
            wish
        };
        mapper.full(shapes.root(), wish)
    }
}

/// What a type is to be called, if it needs a name.
#[derive(Clone, Copy)]
enum Wish<'a> {
    /// A name that is set aside for it.
    Exactly(&'a str),
    /// After a key, with the name of the type around it in front if need be.
    Like(&'a str, &'a str),
}

#[derive(Clone)]
enum Mapped {
    /// The type is being worked out, so meeting it again is recursion. Only a struct or enum can recur.
    Open(Option<Type>),
    Done(Type),
}

struct Mapper<'m, 'a> {
    registry: &'m mut Registry,
    local: &'m mut Module,
    expanded: &'m Expanded,
    document: &'m Document<'a>,
    shapes: &'m Shapes,
    judge: Judge<'m, 'a>,
    known: HashMap<(ShapeId, bool), Mapped>,
    in_shared: bool,
    applies_defaults: bool,
}

impl<'m> Mapper<'m, '_> {
    /// The type for all that a shape accepts.
    fn full(&mut self, id: ShapeId, wish: Wish) -> Type {
        let shape = &self.shapes[id];
        match self.without_null(id, wish) {
            inner if shape.null && shape.kind_count() > 0 && !shape.is_any() => Type::Optional(inner.into()),
            inner => inner,
        }
    }

    fn without_null(&mut self, id: ShapeId, wish: Wish) -> Type {
        let shape = &self.shapes[id];
        let shared = shape.node.and_then(|node| self.expanded.shared.get(&self.document.nodes[node].pointer));
        let known = match shared {
            Some(shared) => self.registry.known.get(&shared.key),
            None => self.known.get(&(id, self.in_shared)),
        };
        match (known, shared) {
            (Some(Mapped::Done(done)), _) => done.clone(),
            (Some(Mapped::Open(Some(open))), _) => Type::Boxed(open.clone().into()),
            // A shape that only refers to another leaves recursion to that one.
            (Some(Mapped::Open(None)), _) => {
                self.sole_part(shape).map_or(Type::Value, |part| self.without_null(part, wish))
            }
            (None, Some(shared)) => self.shared(id, shared),
            (None, None) => self.work_out(id, wish, None),
        }
    }

    fn shared(&mut self, id: ShapeId, shared: &Shared) -> Type {
        let name = match shared.declared {
            true => self.registry.declared[&shared.name].clone(),
            false => self.registry.shared.claim_shared(&names::camel(&shared.name)),
        };
        let outside = std::mem::replace(&mut self.in_shared, true);
        let found = self.work_out(id, Wish::Exactly(&name), Some(&shared.key));
        let named = Type::Named { name: name.clone(), shared: true };
        if found != named {
            self.define(id, name, Body::Alias(found));
        }
        self.in_shared = outside;
        self.remember(id, Some(&shared.key), Mapped::Done(named.clone()));
        named
    }

    fn remember(&mut self, id: ShapeId, shared_key: Option<&str>, mapped: Mapped) {
        match shared_key {
            Some(key) => self.registry.known.insert(key.to_owned(), mapped),
            None => self.known.insert((id, self.in_shared), mapped),
        };
    }

    /// The one other shape that `shape` stands for, null aside.
    fn sole_part(&self, shape: &Shape) -> Option<ShapeId> {
        let mut parts = shape.parts.iter().filter(|part| self.shapes[**part].kind_count() > 0);
        parts.next().copied().filter(|_| parts.next().is_none())
    }

    fn work_out(&mut self, id: ShapeId, wish: Wish, shared_key: Option<&str>) -> Type {
        let shape = &self.shapes[id];
        self.remember(id, shared_key, Mapped::Open(None));
        let found = match self.sole_part(shape) {
            _ if shape.is_any() => Type::Value,
            Some(part) => {
                let pointer = self.shapes[part].node.map_or("", |node| &self.document.nodes[node].pointer);
                let defined_as = pointer
                    .rsplit_once('/')
                    .filter(|(parent, _)| parent.ends_with("/$defs") || parent.ends_with("/definitions"));
                let wish = match (defined_as, wish) {
                    (Some((_, name)), Wish::Like(_, parent)) => Wish::Like(name, parent),
                    _ => wish,
                };
                // The part may be recursive, and a box belongs to the place of use.
                let found = self.without_null(part, wish);
                if shared_key.is_none() {
                    self.known.remove(&(id, self.in_shared));
                }
                return found;
            }
            None if kinds(shape).len() > 1 => {
                self.named(id, wish, shared_key, |mapper, name| mapper.untagged(id, name))
            }
            None => match kinds(shape).first() {
                Some(kind) => self.of_kind(id, *kind, wish, Some(shared_key)),
                None => Type::Plain("()"),
            },
        };
        self.remember(id, shared_key, Mapped::Done(found.clone()));
        found
    }

    /// Defines a struct or enum that stands for the whole shape, and so can recur.
    fn named(
        &mut self,
        id: ShapeId,
        wish: Wish,
        shared_key: Option<&str>,
        body: impl FnOnce(&mut Self, &str) -> Body,
    ) -> Type {
        let (name, named) = self.claim(wish);
        self.remember(id, shared_key, Mapped::Open(Some(named.clone())));
        let body = body(self, &name);
        self.define(id, name, body);
        named
    }

    fn claim(&mut self, wish: Wish) -> (String, Type) {
        let name = match wish {
            Wish::Exactly(name) => name.to_owned(),
            Wish::Like(key, parent) => {
                let own = names::camel(key);
                let qualified = if parent.len() > 60 { own.clone() } else { format!("{parent}{own}") };
                match self.in_shared {
                    true => self.registry.shared.scope.claim(&[qualified], ""),
                    false => self.local.scope.claim(&[own, qualified], ""),
                }
            }
        };
        (name.clone(), Type::Named { name, shared: self.in_shared })
    }

    fn define(&mut self, id: ShapeId, name: String, body: Body) {
        let definition = Definition { name, description: self.description(id), body };
        if self.in_shared { &mut self.registry.shared } else { &mut *self.local }.definitions.push(definition);
    }

    /// The type for one JSON kind of a shape. `whole` is set if the shape has no other kind.
    fn of_kind(&mut self, id: ShapeId, kind: Kind, wish: Wish, whole: Option<Option<&str>>) -> Type {
        let shape = &self.shapes[id];
        let (Wish::Exactly(key) | Wish::Like(key, _)) = wish;
        let parent = if let Wish::Like(_, parent) = wish { parent } else { "" };
        let mut define = |body: &dyn Fn(&mut Self, &str) -> Body| match whole {
            Some(shared_key) => self.named(id, wish, shared_key, body),
            None => {
                let (name, named) = self.claim(wish);
                let body = body(self, &name);
                self.define(id, name, body);
                named
            }
        };
        match (kind, &shape.strings, &shape.objects) {
            (Kind::Boolean, ..) => Type::Plain("bool"),
            (Kind::Integer, ..) => Type::Plain(if shape.numbers == Numbers::Naturals { "u64" } else { "i64" }),
            (Kind::Number, ..) => Type::Plain("f64"),
            (Kind::Text, Strings::OneOf(choices), _) => {
                define(&|_, _| Body::Choices(variants(choices.iter().map(|choice| (choice, ())))))
            }
            (Kind::Text, ..) => Type::Plain("String"),
            (Kind::List, ..) => {
                let item = self.full(shape.items.unwrap_or_default(), Wish::Like(&names::singular(key), parent));
                Type::List(unboxed(item).into())
            }
            (Kind::Object, _, Objects::Tagged { tag, variants: objects }) => define(&|mapper, _| {
                let each =
                    objects.iter().map(|(wire, object)| (wire, mapper.fields(object, Some(tag), &names::camel(wire))));
                Body::Tagged { tag: tag.clone(), variants: variants(each) }
            }),
            (Kind::Object, _, Objects::One(object)) => match object.rest.filter(|_| object.fields.is_empty()) {
                Some(rest) => Type::Map(unboxed(self.full(rest, Wish::Like(&format!("{key}Value"), parent))).into()),
                None => define(&|mapper, name| Body::Struct(mapper.fields(object, None, name))),
            },
            (Kind::Object, _, Objects::None) => Type::Value,
        }
    }

    /// Objects come last, because serde would also read a list as a struct.
    fn untagged(&mut self, id: ShapeId, name: &str) -> Body {
        let shape = &self.shapes[id];
        let mut variant = |kind: Kind| {
            let label = format!("{kind:?}");
            let key = format!("{name}{label}");
            let part = shape.parts.iter().find(|part| kinds(&self.shapes[**part]) == [kind]);
            let content = match part {
                Some(part) => self.without_null(*part, Wish::Like(&key, "")),
                None => self.of_kind(id, kind, Wish::Like(&key, ""), None),
            };
            Variant { name: label, wire: String::new(), content }
        };
        Body::Untagged(kinds(shape).into_iter().map(&mut variant).collect())
    }

    fn fields(&mut self, object: &Object, tag: Option<&String>, parent: &str) -> Fields {
        let kept: Vec<_> = object.fields.iter().filter(|(key, _)| Some(*key) != tag).collect();
        let keys: Vec<&str> = kept.iter().map(|(key, _)| key.as_str()).collect();
        let mut scope = Scope::default();
        let mut named = Vec::new();
        for ((key, field), name) in kept.into_iter().zip(scope.claim_all(&keys, names::snake, "_")) {
            let value = self.full(field.shape, Wish::Like(key, parent));
            let presence = match self.default(field.shape) {
                _ if field.required => Presence::Required,
                Some(default) => Presence::Defaulted(default),
                None if self.shapes[field.shape].null => Presence::OptionalOrNull,
                None => Presence::Optional,
            };
            named.push(Field {
                name: names::field(name),
                key: key.clone(),
                description: self.description(field.shape),
                value,
                presence,
            });
        }
        let rest = object
            .rest
            .map(|rest| (scope.claim(&["extra".into()], "_"), unboxed(self.full(rest, Wish::Like("extra", parent)))));
        Fields { named, rest }
    }

    /// A keyword of the shape's schema, or of the schema that it refers to.
    fn keyword(&self, node: Option<usize>, keyword: &str) -> Option<&'m Value> {
        let document = self.document;
        std::iter::successors(node, |node| document.nodes[*node].target)
            .take(16)
            .find_map(|node| document.nodes[node].schema.get(keyword))
    }

    fn description(&self, id: ShapeId) -> String {
        self.keyword(self.shapes[id].described_by, "description").and_then(Value::as_str).unwrap_or_default().to_owned()
    }

    /// The default, if it passes its schema and fits its type.
    fn default(&self, id: ShapeId) -> Option<Value> {
        let node = self.shapes[id].node.filter(|_| self.applies_defaults || self.in_shared)?;
        let mut default = self.keyword(Some(node), "default")?.clone();
        let mut faults = Faults::default();
        conform::fit(self.shapes, id, &mut default, UnknownArguments::Refuse, &mut faults);
        // Inside a recursive type, one default could call for the next without end.
        let may_recur = default.to_string().contains('{') && self.shapes.recurs(id);
        (faults.is_empty() && !may_recur && self.judge.accepts(node, &default)?).then_some(default)
    }
}

/// A kind of JSON, named as its variant is.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Boolean,
    Integer,
    Number,
    Text,
    List,
    Object,
}

fn kinds(shape: &Shape) -> Vec<Kind> {
    let accepted = [
        (Kind::Boolean, shape.boolean),
        (Kind::Integer, matches!(shape.numbers, Numbers::Naturals | Numbers::Integers | Numbers::Both)),
        (Kind::Number, shape.numbers >= Numbers::Floats),
        (Kind::Text, shape.strings != Strings::None),
        (Kind::List, shape.items.is_some()),
        (Kind::Object, !matches!(shape.objects, Objects::None)),
    ];
    accepted.into_iter().filter_map(|(kind, accepted)| accepted.then_some(kind)).collect()
}

fn variants<'a, T>(contents: impl Iterator<Item = (&'a String, T)>) -> Vec<Variant<T>> {
    let (wires, contents): (Vec<&str>, Vec<T>) = contents.map(|(wire, content)| (wire.as_str(), content)).unzip();
    let names = Scope::reserving(&["Self"]).claim_all(&wires, names::camel, "");
    names
        .into_iter()
        .zip(wires)
        .zip(contents)
        .map(|((name, wire), content)| Variant { name, wire: wire.into(), content })
        .collect()
}

/// A list or map already keeps its values on the heap.
fn unboxed(found: Type) -> Type {
    match found {
        Type::Boxed(inner) => *inner,
        Type::Optional(inner) => Type::Optional(unboxed(*inner).into()),
        other => other,
    }
}
