//! Seeded schemas, and values that tend to fit them.

use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

const KEYS: [&str; 7] = ["a", "b", "kind", "type", "fooBar", "foo_bar", "extra"];
const TEXTS: [&str; 7] = ["", "a", "b", "A", "+1", "5", "hello"];
const TYPES: [&str; 7] = ["null", "boolean", "integer", "number", "string", "array", "object"];

pub struct Random(pub StdRng);

impl Random {
    /// MCPGEN_SEED moves every property test to other ground.
    pub fn new(seed: u64) -> Self {
        let shift: u64 = std::env::var("MCPGEN_SEED").map_or(0, |shift| shift.parse().unwrap());
        Self(StdRng::seed_from_u64(seed + (shift << 8)))
    }

    pub fn below(&mut self, limit: usize) -> usize {
        self.0.random_range(0..limit)
    }

    pub fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices.choose(&mut self.0).unwrap().clone()
    }

    pub fn text(&mut self, pieces: &[&str], most: usize) -> String {
        (0..self.below(most + 1)).map(|_| self.pick(pieces)).collect()
    }

    fn some<T: Clone>(&mut self, choices: &[T]) -> Vec<T> {
        let first = self.below(choices.len());
        choices
            .iter()
            .enumerate()
            .filter(|(at, _)| *at == first || self.one_in(4))
            .map(|(_, choice)| choice.clone())
            .collect()
    }

    /// An input schema, whose `$defs/shared` may be recursive.
    pub fn root(&mut self) -> Value {
        let mut root = self.object(3);
        root["$defs"] = json!({ "shared": self.object(2) });
        root
    }

    fn object(&mut self, depth: usize) -> Value {
        let keys = self.some(&KEYS);
        let properties: Value = keys.iter().map(|key| (key.to_string(), self.schema(depth - 1))).collect();
        let mut schema = json!({ "type": "object", "properties": properties });
        if self.one_in(2) {
            schema["required"] = json!([self.pick(&keys)]);
        }
        match self.below(12) {
            0 => schema["additionalProperties"] = false.into(),
            1 => schema["additionalProperties"] = self.schema(depth - 1),
            2 => schema["patternProperties"] = json!({ "^foo": self.schema(0) }),
            3 => schema["unevaluatedProperties"] = self.schema(0),
            4 => (schema["if"], schema["then"]) = (json!({ "required": [keys[0]] }), self.object(1)),
            _ => {}
        }
        schema
    }

    pub fn schema(&mut self, depth: usize) -> Value {
        let mut schema = match self.below(if depth == 0 { 9 } else { 19 }) {
            0 => json!({ "type": "string", self.pick(&["minLength", "maxLength"]): self.below(3) }),
            1 => json!({ "type": "integer", self.pick(&["minimum", "maximum", "exclusiveMinimum"]): self.below(3) }),
            2 => {
                json!({ "type": "number", self.pick(&["minimum", "exclusiveMaximum", "multipleOf"]): self.pick(&[0.5, 1.0, 2.0]) })
            }
            3 => json!({ "type": self.some(&TYPES) }),
            4 => json!({ "enum": self.some(&TEXTS) }),
            5 => json!({ "enum": [self.any(1), self.any(0)] }),
            6 => json!({ "$ref": "#/$defs/shared" }),
            7 => json!({ "type": self.pick(&TYPES) }),
            8 => self.pick(&[
                json!({}),
                json!({ "not": { "type": "string" } }),
                json!({ "type": "string", "pattern": "^a" }),
            ]),
            9 | 10 => json!({ "type": "array", "items": self.schema(depth - 1), "maxItems": self.below(4) }),
            11 => json!({ "type": "array", "prefixItems": [self.schema(0)], "items": self.schema(depth - 1) }),
            12..=14 => {
                json!({ self.pick(&["anyOf", "oneOf", "allOf"]): [self.schema(depth - 1), self.schema(depth - 1)] })
            }
            15 => json!({ self.pick(&["anyOf", "oneOf", "allOf"]): [self.object(depth), self.object(depth)] }),
            16 => {
                let variant = |tag| {
                    let mut variant = self.object(depth);
                    (variant["properties"]["kind"], variant["required"]) = (json!({ "const": tag }), json!(["kind"]));
                    variant
                };
                json!({ "oneOf": (["a", "b"].map(variant)) })
            }
            _ => self.object(depth),
        };
        if self.one_in(8) {
            schema["default"] = self.any(1);
        }
        schema
    }

    pub fn any(&mut self, depth: usize) -> Value {
        let kind = self.pick(&TYPES[..if depth == 0 { 5 } else { 7 }]);
        self.value(&json!({ "type": kind }), &Value::Null, depth)
    }

    pub fn value(&mut self, schema: &Value, root: &Value, depth: usize) -> Value {
        let list = |keywords: &[&str]| {
            keywords.iter().find_map(|keyword| schema[keyword].as_array().filter(|list| !list.is_empty()))
        };
        if let Some(value) = schema.get("const").cloned().or_else(|| Some(self.pick(list(&["enum"])?))) {
            return value;
        }
        if let Some(branch) = list(&["anyOf", "oneOf", "allOf"]).map(|branches| self.pick(branches)) {
            return self.value(&branch, root, depth);
        }
        if schema.get("$ref").is_some() {
            return self.value(&root["$defs"]["shared"], root, depth);
        }
        let kind = list(&["type"]).map_or(schema["type"].clone(), |kinds| self.pick(kinds));
        match kind.as_str() {
            Some("null") => Value::Null,
            Some("boolean") => self.one_in(2).into(),
            Some("integer") => self.pick(&[json!(-1), json!(0), json!(1), json!(2.0), json!(3), json!(1_u64 << 40)]),
            Some("number") => self.pick(&[json!(-0.5), json!(0.5), json!(1), json!(2), json!(0.1234567891)]),
            Some("string") => self.pick(&TEXTS).into(),
            Some("array") if depth > 0 => {
                let item = |at: usize| schema["prefixItems"].get(at).unwrap_or(&schema["items"]);
                (0..self.below(4)).map(|at| self.value(item(at), root, depth - 1)).collect()
            }
            Some("object") if depth > 0 => {
                let mut object = json!({});
                for key in KEYS {
                    let is_required = list(&["required"]).is_some_and(|required| required.contains(&key.into()));
                    if is_required || self.one_in(if schema["properties"].get(key).is_some() { 2 } else { 20 }) {
                        object[key] = self.value(
                            schema["properties"].get(key).unwrap_or(&schema["additionalProperties"]),
                            root,
                            depth - 1,
                        );
                    }
                }
                object
            }
            _ => self.any(depth.min(1)),
        }
    }

    /// `schema` with one small change somewhere inside.
    pub fn mutated(&mut self, schema: &Value) -> Value {
        let nodes = mcpgen_runtime::schema::document::Document::new(schema).nodes;
        let mut changed = schema.clone();
        let node = changed.pointer_mut(&nodes[self.below(nodes.len())].pointer).unwrap();
        let fresh = self.schema(1);
        match (self.below(6), node.as_object_mut()) {
            (0 | 1, Some(keywords)) if !keywords.is_empty() => {
                drop(keywords.shift_remove(&self.pick(&keywords.keys().cloned().collect::<Vec<_>>())))
            }
            (2, Some(keywords)) => keywords.extend(fresh.as_object().unwrap().clone().into_iter().skip(self.below(2))),
            (3, Some(keywords)) if keywords.contains_key("properties") => {
                keywords["properties"][self.pick(&KEYS)] = fresh
            }
            (4, _) => *node = json!({ self.pick(&["anyOf", "oneOf"]): [node, fresh] }),
            _ => *node = fresh,
        }
        changed
    }
}
