//! The shape of the values that a schema accepts.
//!
//! The server's handling of arguments and the generator's Rust types both come from here,
//! so they agree on which keys are known and which numbers fit.

use std::collections::{HashMap, HashSet};

use indexmap::{IndexMap, IndexSet};
use serde_json::{Map, Value, json};

use super::algebra::{Alternative, Kinds, Others, Term};
pub use super::algebra::{Numbers, Strings};
use super::document::{Document, NodeId};
use super::evaluate::Evaluator;
use super::validator::Validator;

/// Combinations of recursive schemas can multiply; past these, the rest accepts anything.
const MAX_COMBINATIONS: usize = 20_000;
const MAX_DEPTH: usize = 96;

/// Keywords that make a schema more than a choice among other schemas.
const SHAPING: [&str; 18] = [
    "enum",
    "const",
    "properties",
    "required",
    "additionalProperties",
    "patternProperties",
    "propertyNames",
    "unevaluatedProperties",
    "items",
    "prefixItems",
    "if",
    "then",
    "else",
    "not",
    "dependencies",
    "dependentSchemas",
    "dependentRequired",
    "$dynamicRef",
];

pub type ShapeId = usize;

/// The shape of a schema that says nothing. It is the first to be built.
const ANYTHING: ShapeId = 0;

#[derive(Default)]
pub struct Shape {
    pub null: bool,
    pub boolean: bool,
    pub numbers: Numbers,
    pub strings: Strings,
    pub items: Option<ShapeId>,
    pub objects: Objects,
    /// The schema, where the shape comes from just one.
    pub node: Option<NodeId>,
    /// The schema whose description fits best.
    pub described_by: Option<NodeId>,
    /// The shapes that this one merely chooses among, each of other JSON kinds. Often empty.
    pub parts: Vec<ShapeId>,
}

#[derive(Default)]
pub enum Objects {
    #[default]
    None,
    One(Object),
    /// Told apart by the string under `tag`.
    Tagged {
        tag: String,
        variants: IndexMap<String, Object>,
    },
}

pub struct Object {
    pub fields: IndexMap<String, Field>,
    /// What keys outside `fields` hold, where some may reach the handler.
    pub rest: Option<ShapeId>,
    /// Schemas for those of the keys that are known ones, unless all are.
    pub other_keys: Vec<Value>,
    known_others: Option<Validator>,
    /// Whether the schema itself refuses unknown keys.
    pub closed: bool,
}

pub struct Field {
    pub shape: ShapeId,
    pub required: bool,
}

impl Object {
    /// The shape under `key`, or `None` for an unknown key.
    pub fn shape_of(&self, key: &str) -> Option<ShapeId> {
        let known_other = |_: &ShapeId| self.known_others.as_ref().is_none_or(|known| known.accepts(&key.into()));
        self.fields.get(key).map(|field| field.shape).or_else(|| self.rest.filter(known_other))
    }

    pub fn takes_any_key(&self) -> bool {
        self.rest.is_some() && self.known_others.is_none()
    }
}

impl Shape {
    /// The kind of object that `value` is.
    pub fn object_for(&self, value: &Map<String, Value>) -> Option<&Object> {
        match &self.objects {
            Objects::None => None,
            Objects::One(object) => Some(object),
            Objects::Tagged { tag, variants } => variants.get(value.get(tag)?.as_str()?),
        }
    }

    /// Every kind of object that the shape accepts.
    pub fn all_objects(&self) -> Vec<&Object> {
        match &self.objects {
            Objects::None => Vec::new(),
            Objects::One(object) => vec![object],
            Objects::Tagged { variants, .. } => variants.values().collect(),
        }
    }

    /// How many JSON kinds other than null are accepted.
    pub fn kind_count(&self) -> usize {
        let objects = !matches!(self.objects, Objects::None);
        [self.boolean, self.numbers != Numbers::None, self.strings != Strings::None, self.items.is_some(), objects]
            .into_iter()
            .filter(|accepted| *accepted)
            .count()
    }

    /// Whether every JSON kind is accepted, which leaves no type but `Value`.
    pub fn is_any(&self) -> bool {
        self.kind_count() == 5
    }

    pub fn accepts_kind_of(&self, value: &Value) -> bool {
        match value {
            Value::Null => self.null,
            Value::Bool(_) => self.boolean,
            Value::Number(_) => self.numbers != Numbers::None,
            Value::String(text) => match &self.strings {
                Strings::OneOf(choices) => choices.contains(text),
                strings => *strings == Strings::Any,
            },
            Value::Array(_) => self.items.is_some(),
            Value::Object(_) => !matches!(self.objects, Objects::None),
        }
    }
}

/// The shapes of one schema document.
pub struct Shapes {
    all: Vec<Shape>,
    root: ShapeId,
}

impl Shapes {
    pub fn of(document: &Document) -> Self {
        let mut builder =
            Builder { evaluator: Evaluator::new(document), ids: HashMap::new(), all: Vec::new(), depth: 0 };
        builder.shape(&Term::Any);
        let root = builder.shape(&builder.evaluator.term(document.nodes[0].schema));
        Self { all: builder.all, root }
    }

    /// Whether values of this shape can nest without end.
    pub fn recurs(&self, id: ShapeId) -> bool {
        self.leads_back(id, &mut Vec::new(), &mut HashSet::new())
    }

    fn leads_back(&self, id: ShapeId, path: &mut Vec<ShapeId>, seen: &mut HashSet<ShapeId>) -> bool {
        let shape = &self[id];
        if id == ANYTHING || !seen.insert(id) {
            return path.contains(&id);
        }
        path.push(id);
        let objects = shape.all_objects();
        let inside =
            objects.iter().flat_map(|object| object.fields.values().map(|field| field.shape).chain(object.rest));
        let found = inside.chain(shape.items).any(|inner| self.leads_back(inner, path, seen));
        path.pop();
        found
    }

    pub fn root(&self) -> ShapeId {
        self.root
    }
}

impl std::ops::Index<ShapeId> for Shapes {
    type Output = Shape;

    fn index(&self, id: ShapeId) -> &Shape {
        &self.all[id]
    }
}

struct Builder<'d, 'a> {
    evaluator: Evaluator<'d, 'a>,
    ids: HashMap<Term, ShapeId>,
    all: Vec<Shape>,
    depth: usize,
}

impl Builder<'_, '_> {
    fn shape(&mut self, term: &Term) -> ShapeId {
        if let Some(known) = self.ids.get(term) {
            return *known;
        }
        if self.depth > MAX_DEPTH || self.all.len() > MAX_COMBINATIONS + self.evaluator.document.nodes.len() {
            return ANYTHING;
        }
        let id = self.all.len();
        self.all.push(Shape::default());
        self.ids.insert(term.clone(), id);
        let kinds = self.evaluator.kinds(term);
        let node = if let Term::Node(node) = term { Some(*node) } else { None };
        self.depth += 1;
        self.all[id] = Shape {
            parts: node.map(|node| self.parts(node, &kinds)).unwrap_or_default(),
            items: kinds.items.as_ref().map(|items| self.shape(items)),
            objects: self.objects(&kinds.objects),
            null: kinds.null,
            boolean: kinds.boolean,
            numbers: kinds.numbers,
            strings: kinds.strings,
            node,
            described_by: term.first_node(),
        };
        self.depth -= 1;
        id
    }

    fn parts(&mut self, node: NodeId, whole: &Kinds) -> Vec<ShapeId> {
        let document = self.evaluator.document;
        let schema = document.nodes[node].schema;
        let mut uses = ["$ref", "allOf", "anyOf", "oneOf"].into_iter().filter_map(|key| Some((key, schema.get(key)?)));
        let branches: Vec<&Value> = match (uses.next(), uses.next()) {
            _ if SHAPING.iter().any(|keyword| schema.get(keyword).is_some()) => return Vec::new(),
            (Some(("$ref", _)), None) => document.target(schema).into_iter().collect(),
            (Some((key, Value::Array(branches))), None) if key != "allOf" || branches.len() == 1 => {
                branches.iter().collect()
            }
            _ => return Vec::new(),
        };
        let terms: Vec<Term> = branches.into_iter().map(|branch| self.evaluator.term(branch)).collect();
        let mut seen = 0;
        for term in &terms {
            let kinds = self.evaluator.kinds(term);
            let other_numbers = kinds.numbers != Numbers::None && kinds.numbers != whole.numbers;
            if seen & kinds.bits() != 0 || other_numbers {
                return Vec::new();
            }
            seen |= kinds.bits();
        }
        if seen == whole.bits() { terms.iter().map(|term| self.shape(term)).collect() } else { Vec::new() }
    }

    fn objects(&mut self, alternatives: &[Alternative]) -> Objects {
        if let Some((tag, values)) = self.tag(alternatives) {
            let named: IndexSet<&String> = alternatives.iter().flat_map(|each| each.properties.keys()).collect();
            let variants = values.into_iter().zip(alternatives).map(|(value, each)| (value, self.object(each, &named)));
            return Objects::Tagged { tag, variants: variants.collect() };
        }
        Alternative::merged(alternatives)
            .map_or(Objects::None, |merged| Objects::One(self.object(&merged, &IndexSet::new())))
    }

    /// A required key that holds another constant in each alternative, and those constants.
    fn tag(&mut self, alternatives: &[Alternative]) -> Option<(String, Vec<String>)> {
        let [first, _, ..] = alternatives else { return None };
        first.properties.keys().find_map(|key| {
            let mut values = Vec::new();
            for alternative in alternatives {
                let term = alternative.properties.get(key).filter(|_| alternative.required.contains(key))?;
                let kinds = self.evaluator.kinds(term);
                let only_strings = kinds.bits().count_ones() == 1;
                match kinds.strings {
                    Strings::OneOf(one) if only_strings && one.len() == 1 && !values.contains(&one[0]) => {
                        values.extend(one)
                    }
                    _ => return None,
                }
            }
            Some((key.clone(), values))
        })
    }

    /// A key that only another branch names is a known key too, so it goes to the rest.
    fn object(&mut self, alternative: &Alternative, named_in_any_branch: &IndexSet<&String>) -> Object {
        let closed = alternative.others == Others::Forbidden;
        let fields: IndexMap<String, Field> = (alternative.properties.iter())
            .map(|(key, term)| {
                (key.clone(), Field { shape: self.shape(term), required: alternative.required.contains(key) })
            })
            .collect();
        let mut known: Vec<Value> = alternative.patterns.iter().map(|pattern| json!({ "pattern": pattern })).collect();
        let foreign = named_in_any_branch.iter().filter(|key| !closed && !fields.contains_key(**key));
        known.extend(foreign.map(|key| json!({ "const": key })));
        let any_key = alternative.takes_any_key();
        let has_rest = any_key || !known.is_empty();
        let known_others = (has_rest && !any_key).then(|| Validator::compile(&json!({ "anyOf": known })).ok());
        Object {
            fields,
            rest: has_rest.then(|| self.shape(&alternative.rest)),
            known_others: known_others.flatten(),
            other_keys: known,
            closed,
        }
    }
}
