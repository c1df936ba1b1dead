//! Whether every value that one schema accepts passes another.
//!
//! An empty answer is a proof. A gap is only a reason why no proof was found.

use std::collections::{HashMap, HashSet};

use indexmap::IndexSet;
use jsonschema::Draft;
use serde_json::{Value, json};

use super::keywords::{KINDS, allows, applies, implies_bound};
use crate::model::schema::Judge;
use crate::runtime::schema::document::has_reference;
use crate::runtime::schema::document::{Document, child_pointer, item_schemas, one_or_many, subschemas};
use crate::runtime::schema::options;
use crate::runtime::schema::shape::{Object, Objects, ShapeId, Shapes};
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

    /// Whether an inner schema has the same keyword, with the same neighbours where those matter.
    fn has_same(&self, values: &Values, outer: &Value, keyword: &str) -> bool {
        let together: &[&str] = match keyword {
            "if" => &["if", "then", "else"],
            "contains" | "minContains" | "maxContains" => &["contains", "minContains", "maxContains"],
            // What these mean depends on the whole schema around them.
            "unevaluatedProperties" | "unevaluatedItems" | "$dynamicRef" | "$recursiveRef" => return false,
            _ => &[keyword],
        };
        let mut seen = HashSet::new();
        values.schemas.iter().any(|own| {
            seen.clear();
            together.iter().all(|keyword| self.same_keyword(own, outer, keyword, &mut seen))
        })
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

    /// A list that holds every value under `key`, if there is one.
    fn listed_under(&self, values: &Values<'a>, key: &str) -> Option<&'a [Value]> {
        let schemas = values.schemas.iter().filter_map(|schema| schema["properties"].get(key)).collect();
        self.below(values, key, schemas, None).listed()
    }

    fn below(&self, values: &Values, step: &str, schemas: Vec<&'a Value>, shape: Option<ShapeId>) -> Values<'a> {
        Values {
            schemas: self.inner.gathered(schemas),
            split: Vec::new(),
            kinds: KINDS.into(),
            shape,
            path: child_pointer(&values.path, step),
        }
    }

    /// The inner objects, where the server lets no unknown key into them.
    fn closed_objects(&self, values: &Values<'a>) -> Option<Vec<&Object>> {
        let shape = &self.inner.shapes[values.shape?];
        (self.inner.closed && !shape.is_any()).then(|| match &shape.objects {
            Objects::Tagged { tag, variants } if let Some(tags) = self.listed_under(values, tag) => {
                tags.iter().filter_map(|tag| variants.get(tag.as_str()?)).collect()
            }
            _ => shape.all_objects(),
        })
    }

    /// The values under `key`, or `None` if the key cannot occur.
    fn property(&self, values: &Values<'a>, key: &str) -> Option<Values<'a>> {
        let shapes: Option<Vec<ShapeId>> = self
            .closed_objects(values)
            .map(|objects| objects.iter().filter_map(|object| object.shape_of(key)).collect());
        let of = |schema: &&'a Value| schema["properties"].get(key).or_else(|| unnamed(schema));
        let shape = match shapes.as_deref() {
            Some([]) => return None,
            Some([only]) => Some(*only),
            _ => None,
        };
        Some(self.below(values, key, values.schemas.iter().filter_map(of).collect(), shape))
    }

    fn properties(&mut self, values: &Values<'a>, outer: &'a Value) -> Vec<Gap> {
        let names =
            |schema: &'a Value| schema["properties"].as_object().into_iter().flat_map(|named| named.keys().cloned());
        let mut keys: IndexSet<String> = names(outer).chain(values.schemas.iter().flat_map(|own| names(own))).collect();
        let known = self.closed_objects(values).filter(|objects| objects.iter().all(|object| object.rest.is_none()));
        let has_others = known.is_none();
        keys.extend(known.into_iter().flatten().flat_map(|object| object.fields.keys().cloned()));
        let mut found = Vec::new();
        for key in &keys {
            if let Some((schema, inner)) =
                outer["properties"].get(key).or(outer.get("additionalProperties")).zip(self.property(values, key))
            {
                found.extend(self.within(&inner, schema));
            }
        }
        if let Some(schema) = outer.get("additionalProperties").filter(|_| has_others) {
            // Where both have the same patterns, the keys that those match are settled.
            let of = |own: &&'a Value| {
                if self.same_keyword(own, outer, "patternProperties", &mut HashSet::new()) {
                    own.get("additionalProperties")
                } else {
                    unnamed(own)
                }
            };
            let others = self.below(values, "*", values.schemas.iter().filter_map(of).collect(), None);
            found.extend(self.within(&others, schema));
        }
        found
    }

    fn items(&mut self, values: &Values<'a>, outer: &'a Value) -> Vec<Gap> {
        let outer = item_schemas(self.outer.document.draft, outer);
        let inner: Vec<_> = values.schemas.iter().map(|own| item_schemas(self.inner.document.draft, own)).collect();
        let longest = inner.iter().chain([&outer]).map(|(prefix, _)| prefix.len()).max().unwrap_or(0);
        let most = values.keyword("maxItems").filter_map(Value::as_u64).min().unwrap_or(u64::MAX);
        let shape = values.shape.and_then(|shape| self.inner.shapes[shape].items);
        let mut found = Vec::new();
        for index in (0..=longest).filter(|index| (*index as u64) < most) {
            let at = |(prefix, rest): &(&'a [Value], Option<&'a Value>)| prefix.get(index).or(*rest);
            let step = if index == longest { "*".into() } else { index.to_string() };
            let items = self.below(values, &step, inner.iter().filter_map(at).collect(), shape);
            found.extend(at(&outer).into_iter().flat_map(|schema| self.within(&items, schema)));
        }
        found
    }

    /// Whether two schemas differ in nothing but words, with references followed.
    fn same(&self, inner: &Value, outer: &Value, seen: &mut HashSet<(*const Value, *const Value)>) -> bool {
        let (Some(own), Some(other)) = (inner.as_object(), outer.as_object()) else { return inner == outer };
        let reads_alike =
            self.inner.document.draft == self.outer.document.draft || !(has_reference(inner) || has_reference(outer));
        !seen.insert((inner, outer))
            || (reads_alike
                && own
                    .keys()
                    .chain(other.keys().filter(|key| !own.contains_key(*key)))
                    .all(|keyword| self.same_keyword(inner, outer, keyword, seen)))
    }

    fn same_keyword(
        &self,
        inner: &Value,
        outer: &Value,
        keyword: &str,
        seen: &mut HashSet<(*const Value, *const Value)>,
    ) -> bool {
        let own = inner.get(keyword).filter(|value| self.inner.enforces(keyword, value));
        let other = outer.get(keyword).filter(|value| self.outer.enforces(keyword, value));
        let (Some(own), Some(other)) = (own, other) else { return own == other };
        if let ("$ref", Some((own, other))) =
            (keyword, self.inner.document.target(inner).zip(self.outer.document.target(outer)))
        {
            return self.same(own, other, seen);
        }
        if ["$dynamicRef", "$recursiveRef"].contains(&keyword) {
            return false;
        }
        let under = |schema| -> std::collections::BTreeMap<String, &Value> {
            subschemas(schema).into_iter().filter(|(step, _)| step[1..].split('/').next() == Some(keyword)).collect()
        };
        let (own_parts, other_parts) = (under(inner), under(outer));
        let is_all_schemas = !own_parts.is_empty() && (keyword != "dependencies" || own == other);
        match is_all_schemas {
            true => {
                own_parts.keys().eq(other_parts.keys())
                    && own_parts.values().zip(other_parts.values()).all(|(own, other)| self.same(own, other, seen))
            }
            false => own == other,
        }
    }
}

/// The schema that is sure to apply to a key that `schema` does not name.
fn unnamed(schema: &Value) -> Option<&Value> {
    schema.get("additionalProperties").filter(|_| schema.get("patternProperties").is_none())
}
