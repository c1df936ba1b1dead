//! The proof for the properties of objects and the items of arrays.

use std::collections::HashSet;

use indexmap::IndexSet;
use mcpgen_runtime::schema::shape::{Object, Objects, ShapeId};
use mcpgen_runtime::schema::walk::{child_pointer, item_schemas};
use serde_json::Value;

use super::{Gap, Proof, Values};
use crate::diff::keywords::KINDS;

impl<'a> Proof<'_, 'a> {
    /// A list that holds every value under `key`, if there is one.
    pub(super) fn listed_under(&self, values: &Values<'a>, key: &str) -> Option<&'a [Value]> {
        let schemas = values.schemas.iter().filter_map(|schema| schema["properties"].get(key)).collect();
        self.below(values, key, schemas, None).listed()
    }

    pub(super) fn below(
        &self,
        values: &Values,
        step: &str,
        schemas: Vec<&'a Value>,
        shape: Option<ShapeId>,
    ) -> Values<'a> {
        Values {
            schemas: self.inner.gathered(schemas),
            split: Vec::new(),
            kinds: KINDS.into(),
            shape,
            path: child_pointer(&values.path, step),
        }
    }

    /// The inner objects, where the server lets no unknown key into them.
    pub(super) fn closed_objects(&self, values: &Values<'a>) -> Option<Vec<&Object>> {
        let shape = &self.inner.shapes[values.shape?];
        (self.inner.closed && !shape.is_any()).then(|| match &shape.objects {
            Objects::Tagged { tag, variants } if let Some(tags) = self.listed_under(values, tag) => {
                tags.iter().filter_map(|tag| variants.get(tag.as_str()?)).collect()
            }
            _ => shape.all_objects(),
        })
    }

    /// The values under `key`, or `None` if the key cannot occur.
    pub(super) fn property(&self, values: &Values<'a>, key: &str) -> Option<Values<'a>> {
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

    pub(super) fn properties(&mut self, values: &Values<'a>, outer: &'a Value) -> Vec<Gap> {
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

    pub(super) fn items(&mut self, values: &Values<'a>, outer: &'a Value) -> Vec<Gap> {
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
}

/// The schema that is sure to apply to a key that `schema` does not name.
fn unnamed(schema: &Value) -> Option<&Value> {
    schema.get("additionalProperties").filter(|_| schema.get("patternProperties").is_none())
}
