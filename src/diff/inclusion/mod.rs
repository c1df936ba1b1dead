//! Whether every value that one schema accepts passes another.
//!
//! An empty answer is a proof. A gap is only a reason why no proof was found.

mod parts;
mod sameness;

use std::collections::{HashMap, HashSet};

use indexmap::IndexSet;
use jsonschema::Draft;
use mcpgen_runtime::schema::document::Document;
use mcpgen_runtime::schema::options;
use mcpgen_runtime::schema::shape::{ShapeId, Shapes};
use mcpgen_runtime::schema::walk::{child_pointer, one_or_many};
use serde_json::{Value, json};

use super::keywords::{KINDS, allows, applies, implies_bound};
use crate::model::schema::Judge;
use crate::spec::expand::ANNOTATIONS;
use crate::spec::limits;

/// Comparisons for each schema inside the two; past these the answer is "cannot decide".
const STEPS_PER_SCHEMA: usize = 40;
/// Gaps below one place. More would tell a reader nothing new.
const MAX_GAPS: usize = 200;

pub struct Side<'d, 'a> {
    document: &'d Document<'a>,
    judge: Judge<'d, 'a>,
    pub shapes: Shapes,
    /// Whether its values hold no key that it does not know.
    closed: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Gap {
    /// Into the value, with `*` for any item or key.
    pub path: String,
    /// A keyword, or `value` for one value that fails, or `false` where none passes.
    pub keyword: String,
    pub inner: Option<Value>,
    pub outer: Option<Value>,
    pub undecided: bool,
}

impl<'d, 'a> Side<'d, 'a> {
    pub fn new(document: &'d Document<'a>, closed: bool) -> Self {
        Self { document, judge: Judge::new(document), shapes: Shapes::of(document), closed }
    }

    /// Adds `schema` to `all`, with every schema that `$ref` and `allOf` make it hold to.
    fn gather(&self, schema: &'a Value, all: &mut Vec<&'a Value>) {
        if all.iter().any(|known| std::ptr::eq(*known, schema)) {
            return;
        }
        let target = self.document.target(schema);
        if target.is_none() || self.document.draft != Draft::Draft7 {
            all.push(schema);
            schema["allOf"].as_array().into_iter().flatten().for_each(|part| self.gather(part, all));
        }
        target.into_iter().for_each(|target| self.gather(target, all));
    }

    fn gathered(&self, schemas: impl IntoIterator<Item = &'a Value>) -> Vec<&'a Value> {
        let mut all = Vec::new();
        schemas.into_iter().for_each(|schema| self.gather(schema, &mut all));
        all
    }

    fn accepts(&self, schema: &Value, value: &Value) -> Option<bool> {
        self.judge.accepts(self.document.id(schema)?, value)
    }

    /// Whether `keyword` can refuse a value in this dialect.
    fn enforces(&self, keyword: &str, value: &Value) -> bool {
        let is_inert = ["$schema", "$id", "$anchor", "$defs", "definitions", "contentSchema"].contains(&keyword);
        let draft = self.document.draft;
        let is_known = draft.is_known_keyword(keyword) || keyword == "dependencies";
        is_known
            && !is_inert
            && !ANNOTATIONS.contains(&keyword)
            && (keyword != "format" || options().is_known_format(draft, value.as_str().unwrap_or_default()))
    }
}

/// Why a value that passes `inner` might fail `outer`.
pub fn gaps(inner: &Side, outer: &Side) -> Vec<Gap> {
    let root = Values {
        schemas: inner.gathered([inner.document.nodes[0].schema]),
        split: Vec::new(),
        shape: Some(inner.shapes.root()),
        kinds: KINDS.into(),
        path: String::new(),
    };
    let steps_left = STEPS_PER_SCHEMA * (inner.document.nodes.len() + outer.document.nodes.len());
    Proof { inner, outer, assumed: HashSet::new(), failed: HashMap::new(), steps_left }
        .within(&root, outer.document.nodes[0].schema)
}

/// The values at one place that pass the inner schema.
#[derive(Clone)]
struct Values<'a> {
    /// All of these hold.
    schemas: Vec<&'a Value>,
    /// The `anyOf` and `oneOf` lists from which a branch is already among `schemas`.
    split: Vec<&'a Value>,
    kinds: Vec<&'static str>,
    shape: Option<ShapeId>,
    path: String,
}

impl<'a> Values<'a> {
    fn keyword(&self, keyword: &'a str) -> impl Iterator<Item = &'a Value> {
        self.schemas.iter().filter_map(move |schema| schema.get(keyword))
    }

    fn gap(&self, keyword: &str, outer: &Value, undecided: bool) -> Vec<Gap> {
        let inner = self.schemas.iter().find_map(|schema| schema.get(keyword)).cloned();
        vec![Gap { path: self.path.clone(), keyword: keyword.into(), inner, outer: Some(outer.clone()), undecided }]
    }

    fn kinds(&self) -> Vec<&'static str> {
        let is_possible = |kind: &&str| self.schemas.iter().all(|schema| **schema != false && allows(schema, kind));
        self.kinds.iter().copied().filter(is_possible).collect()
    }

    /// A list that holds every one of the values, if there is one.
    fn listed(&self) -> Option<&'a [Value]> {
        self.keyword("const").map(std::slice::from_ref).chain(self.keyword("enum").map(one_or_many)).next()
    }

    fn requires(&self, key: &Value) -> bool {
        self.keyword("required").any(|required| one_or_many(required).contains(key))
    }
}

/// That the values of these schemas, kinds and shape pass that schema.
type Claim = (Vec<*const Value>, Vec<&'static str>, Option<ShapeId>, *const Value);

struct Proof<'s, 'a> {
    inner: &'s Side<'s, 'a>,
    outer: &'s Side<'s, 'a>,
    /// Claims that are being proved. Meeting one again is recursion, where it may be assumed.
    assumed: HashSet<Claim>,
    /// A claim that failed fails wherever it comes up again.
    failed: HashMap<Claim, Vec<Gap>>,
    steps_left: usize,
}

impl<'a> Proof<'_, 'a> {
    fn within(&mut self, values: &Values<'a>, outer: &'a Value) -> Vec<Gap> {
        self.steps_left = self.steps_left.saturating_sub(1);
        let kinds = values.kinds();
        if self.steps_left == 0 || self.assumed.len() > limits::DEPTH {
            return values.gap("schema", &json!("(too intricate)"), true);
        }
        if kinds.is_empty() || values.schemas.iter().any(|own| self.same(own, outer, &mut HashSet::new())) {
            return Vec::new();
        }
        if let Some(listed) = values.listed() {
            let is_lost = |value: &&Value| {
                values.schemas.iter().all(|own| self.inner.accepts(own, value) != Some(false))
                    && self.outer.accepts(outer, value) != Some(true)
            };
            let lost = |value: &Value| Gap {
                path: values.path.clone(),
                keyword: "value".into(),
                inner: Some(value.clone()),
                outer: None,
                undecided: false,
            };
            return listed.iter().filter(is_lost).map(lost).collect();
        }
        let addresses = values.schemas.iter().chain(&values.split).map(|schema| std::ptr::from_ref(*schema));
        let claim = (addresses.collect(), kinds.clone(), values.shape, std::ptr::from_ref(outer));
        if let Some(gaps) = self.failed.get(&claim) {
            return gaps.clone();
        }
        if !self.assumed.insert(claim.clone()) {
            return Vec::new();
        }
        let schemas = self.outer.gathered([outer]);
        // One union passes another only branch by branch.
        let is_union = schemas.iter().any(|schema| schema.get("anyOf").or(schema.get("oneOf")).is_some());
        let found = is_union.then(|| self.by_cases(values, outer)).flatten().unwrap_or_else(|| {
            let mut found = Vec::new();
            for schema in schemas {
                kinds.iter().for_each(|kind| {
                    found.extend(self.keywords(&Values { kinds: vec![kind], ..values.clone() }, schema))
                });
            }
            if found.is_empty() { found } else { self.by_cases(values, outer).unwrap_or(found) }
        });
        self.assumed.remove(&claim);
        let found: Vec<Gap> = found.into_iter().collect::<IndexSet<_>>().into_iter().take(MAX_GAPS).collect();
        if !found.is_empty() {
            self.failed.insert(claim, found.clone());
        }
        found
    }

    /// Tries each branch of an inner `anyOf` or `oneOf` on its own.
    fn by_cases(&mut self, values: &Values<'a>, outer: &'a Value) -> Option<Vec<Gap>> {
        let is_new = |list: &&Value| !values.split.iter().any(|done| std::ptr::eq(*done, *list));
        let list = values.keyword("anyOf").chain(values.keyword("oneOf")).find(is_new)?;
        let mut found = Vec::new();
        for branch in one_or_many(list) {
            let mut case = values.clone();
            case.split.push(list);
            self.inner.gather(branch, &mut case.schemas);
            found.extend(self.within(&case, outer));
        }
        Some(found)
    }

    /// `values` are of one kind here.
    fn keywords(&mut self, values: &Values<'a>, outer: &'a Value) -> Vec<Gap> {
        let kind = values.kinds[0];
        let Some(keywords) = outer.as_object() else {
            return if outer == false { values.gap("false", outer, false) } else { Vec::new() };
        };
        if !allows(outer, kind) {
            return values.gap("type", &outer["type"], false);
        }
        let mut found = match kind {
            "object" => self.properties(values, outer),
            "array" => self.items(values, outer),
            _ => Vec::new(),
        };
        for (keyword, value) in
            keywords.iter().filter(|(keyword, value)| applies(keyword, kind) && self.outer.enforces(keyword, value))
        {
            found.extend(match keyword.as_str() {
                "type"
                | "allOf"
                | "properties"
                | "additionalProperties"
                | "items"
                | "prefixItems"
                | "additionalItems"
                | "then"
                | "else" => continue,
                "$ref" if self.outer.document.target(outer).is_some() => continue,
                "required" => {
                    let at = |key: &Value| Values {
                        path: child_pointer(&values.path, key.as_str().unwrap_or_default()),
                        schemas: Vec::new(),
                        ..values.clone()
                    };
                    one_or_many(value)
                        .iter()
                        .filter(|key| !values.requires(key))
                        .flat_map(|key| at(key).gap(keyword, key, false))
                        .collect()
                }
                "enum" | "const"
                    if kind == "null"
                        && one_or_many(value).contains(&Value::Null)
                        && (keyword == "enum" || value.is_null()) =>
                {
                    continue;
                }
                "enum"
                    if kind == "boolean"
                        && [true, false].iter().all(|flag| one_or_many(value).contains(&(*flag).into())) =>
                {
                    continue;
                }
                "enum" | "const" => values.gap(keyword, value, false),
                _ if self.has_same(values, outer, keyword) => continue,
                "anyOf" | "oneOf" => self.branches(values, keyword, value),
                _ => match implies_bound(&values.schemas, kind, keyword, value) {
                    Some(true) => continue,
                    Some(false) => values.gap(keyword, value, false),
                    None => values.gap(
                        keyword,
                        value,
                        values.keyword(keyword).next().is_some() || !["pattern", "format"].contains(&&**keyword),
                    ),
                },
            });
        }
        found
    }

    fn branches(&mut self, values: &Values<'a>, keyword: &str, list: &'a Value) -> Vec<Gap> {
        let possible: Vec<&Value> = one_or_many(list).iter().filter(|branch| !self.excludes(values, branch)).collect();
        let mut tries: Vec<Vec<Gap>> = Vec::new();
        for branch in &possible {
            match self.within(values, branch) {
                proved if proved.is_empty() && (keyword == "anyOf" || possible.len() == 1) => return proved,
                gaps => tries.push(gaps),
            }
        }
        if tries.len() == 1 { tries.remove(0) } else { values.gap(keyword, list, !possible.is_empty()) }
    }

    /// Whether none of `values` can pass `branch`, by kind or by the constant under a required key.
    fn excludes(&self, values: &Values<'a>, branch: &'a Value) -> bool {
        self.outer.gathered([branch]).into_iter().any(|schema| {
            let mut properties =
                schema["properties"].as_object().into_iter().flatten().filter(|_| values.kinds == ["object"]);
            !allows(schema, values.kinds[0])
                || properties.any(|(key, outer)| {
                    let listed = self.listed_under(values, key);
                    values.requires(&key.as_str().into())
                        && listed
                            .is_some_and(|all| all.iter().all(|value| self.outer.accepts(outer, value) == Some(false)))
                })
        })
    }
}
