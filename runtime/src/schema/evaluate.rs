//! Reads a schema's keywords into the sets of [`super::algebra`].

use std::collections::HashMap;

use jsonschema::Draft;
use serde_json::Value;

use super::algebra::{Alternative, Kinds, Numbers, Others, Term};
use super::document::{Document, NodeId};
use super::walk::{item_schemas, one_or_many};

/// Past this many references in a row, a schema is taken to accept anything.
const MAX_CHAIN: usize = 128;

/// Works out the [`Kinds`] of the schemas in one document, each once.
pub struct Evaluator<'d, 'a> {
    pub document: &'d Document<'a>,
    known: HashMap<NodeId, Kinds>,
    depth: usize,
}

impl<'d, 'a> Evaluator<'d, 'a> {
    pub fn new(document: &'d Document<'a>) -> Self {
        Self { document, known: HashMap::new(), depth: 0 }
    }

    pub fn term(&self, schema: &Value) -> Term {
        match schema {
            Value::Bool(false) => Term::Never,
            Value::Object(_) => self.document.id(schema).map_or(Term::Any, Term::Node),
            _ => Term::Any,
        }
    }

    pub fn kinds(&mut self, term: &Term) -> Kinds {
        match term {
            Term::Any => Kinds::any(),
            Term::Never => Kinds::default(),
            Term::All(parts) => parts.iter().fold(Kinds::any(), |all, part| all.and(self.kinds(part))),
            Term::Either(parts) => parts.iter().fold(Kinds::default(), |either, part| either.or(self.kinds(part))),
            Term::Maybe(term) => self.kinds(term).loosened(),
            Term::Node(_) if self.depth > MAX_CHAIN => Kinds::any(),
            Term::Node(id) => {
                if let Some(known) = self.known.get(id) {
                    return known.clone();
                }
                // A schema that reaches itself without descending learns nothing from that.
                self.known.insert(*id, Kinds::any());
                self.depth += 1;
                let kinds = self.evaluate(self.document.nodes[*id].schema);
                self.depth -= 1;
                self.known.insert(*id, kinds.clone());
                kinds
            }
        }
    }

    fn of(&mut self, schema: &Value) -> Kinds {
        self.kinds(&self.term(schema))
    }

    fn evaluate(&mut self, schema: &Value) -> Kinds {
        let draft = self.document.draft;
        if draft.detect(schema) != draft {
            return Kinds::any();
        }
        let referenced = schema.get("$ref").map(|_| match self.document.target(schema) {
            Some(target) => self.of(target),
            None => Kinds::any(),
        });
        let mut kinds = match referenced {
            Some(referenced) if draft == Draft::Draft7 => return referenced,
            Some(referenced) => referenced.and(self.own(schema)),
            None => self.own(schema),
        };
        for (keyword, value) in schema.as_object().into_iter().flatten() {
            let listed = || one_or_many(value).iter();
            let either = |each: &mut dyn FnMut(&Value) -> Kinds| listed().map(each).fold(Kinds::default(), Kinds::or);
            kinds = match keyword.as_str() {
                "type" => kinds.and(either(&mut |name| Kinds::named(name.as_str().unwrap_or_default()))),
                "enum" => kinds.and(either(&mut Kinds::of_constant)),
                "const" => kinds.and(Kinds::of_constant(value)),
                "anyOf" | "oneOf" => kinds.and(either(&mut |branch| self.of(branch))),
                "allOf" => listed().fold(kinds, |all, part| all.and(self.of(part))),
                "if" | "then" | "else" => kinds.and(self.of(value).loosened()),
                "not" if names_keys(value) => kinds.and(self.of(value).loosened()),
                "dependentSchemas" | "dependencies" | "dependentRequired" => kinds.and(self.dependents(value)),
                // Where these lead depends on the path taken, so any key may be a known one.
                "$dynamicRef" | "$recursiveRef" => kinds.and(Kinds::of_constant(&serde_json::json!({})).loosened()),
                _ => kinds,
            };
        }
        let bound = |keyword| schema.get(keyword).and_then(Value::as_f64);
        if kinds.numbers == Numbers::Integers && bound("minimum").or(bound("exclusiveMinimum")) >= Some(0.0) {
            kinds.numbers = Numbers::Naturals;
        }
        kinds
    }

    fn dependents(&mut self, dependents: &Value) -> Kinds {
        let mut named = Alternative::default();
        let mut kinds = Kinds::any();
        for (key, dependent) in dependents.as_object().into_iter().flatten() {
            named.properties.extend(texts(Some(dependent)).chain([key.clone()]).map(|key| (key, Term::Any)));
            kinds = kinds.and(self.of(dependent).loosened());
        }
        kinds.and(Kinds { objects: vec![named], ..Kinds::any() })
    }

    /// What the schema's own array and object keywords say.
    fn own(&self, schema: &Value) -> Kinds {
        Kinds { items: Some(self.items(schema)), objects: vec![self.object(schema)], ..Kinds::any() }
    }

    fn items(&self, schema: &Value) -> Term {
        let (prefix, rest) = item_schemas(self.document.draft, schema);
        let ends_with_prefix =
            schema.get("maxItems").and_then(Value::as_u64).is_some_and(|most| most <= prefix.len() as u64);
        let rest = match rest {
            _ if ends_with_prefix && !prefix.is_empty() => Term::Never,
            Some(rest) => self.term(rest),
            None => Term::Any,
        };
        match prefix.iter().fold(rest, |all, item| all.or(self.term(item))) {
            Term::Maybe(_) => Term::Any,
            items => items,
        }
    }

    fn object(&self, schema: &Value) -> Alternative {
        let entries = |keyword| schema.get(keyword).and_then(Value::as_object).into_iter().flatten();
        let additional = schema.get("additionalProperties");
        let speaks_of_others = schema.get("propertyNames").is_some()
            || schema.get("unevaluatedProperties").is_some_and(|others| others != false);
        let mut object = Alternative {
            properties: entries("properties").map(|(key, inner)| (key.clone(), self.term(inner))).collect(),
            required: texts(schema.get("required")).collect(),
            others: match additional {
                Some(Value::Bool(false)) => Others::Forbidden,
                None if !speaks_of_others => Others::Silent,
                _ => Others::Allowed,
            },
            patterns: entries("patternProperties").map(|(pattern, _)| pattern.clone()).collect(),
            rest: additional.map_or(Term::Any, |others| self.term(others)),
        };
        if !object.patterns.is_empty() && object.rest != Term::Any {
            object.rest = entries("patternProperties").fold(object.rest, |all, (_, inner)| all.or(self.term(inner)));
        }
        for key in texts(schema.get("required")) {
            object.properties.entry(key).or_insert_with(|| object.rest.clone());
        }
        object
    }
}

fn names_keys(schema: &Value) -> bool {
    schema.get("properties").is_some() || schema.get("required").is_some()
}

fn texts(list: Option<&Value>) -> impl Iterator<Item = String> {
    list.and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str).map(str::to_owned)
}
