//! A schema that is ready for use: its verdict on a value, and the coercion that policy allows.

use std::sync::OnceLock;

use jsonschema::ValidationError;
use serde_json::Value;

use super::conform::{self, UnknownArguments};
use super::document::Document;
use super::faults::Faults;
use super::shape::Shapes;
use super::validator::Validator;
use super::walk::has_reference;

/// The most bytes of errors to gather, which is enough for a few thousand values.
const MAX_EXPLANATION_COST: usize = 1 << 20;

/// A compiled schema.
pub struct Schema {
    source: Value,
    validator: Validator,
    shapes: OnceLock<Shapes>,
    widest_recursive_union: OnceLock<usize>,
}

impl Schema {
    pub fn compile(source: Value) -> Result<Self, ValidationError<'static>> {
        let validator = Validator::compile(&source)?;
        Ok(Self { source, validator, shapes: OnceLock::new(), widest_recursive_union: OnceLock::new() })
    }

    pub fn source(&self) -> &Value {
        &self.source
    }

    pub fn shapes(&self) -> &Shapes {
        self.shapes.get_or_init(|| Shapes::of(&Document::new(&self.source)))
    }

    /// JSON Schema's verdict, with nothing coerced.
    pub fn validate(&self, value: &Value) -> Result<(), Faults> {
        if self.validator.accepts(value) {
            return Ok(());
        }
        let mut faults = Faults::default();
        self.explain(value, &mut faults);
        Err(faults)
    }

    /// The same verdict on JSON text, which is parsed only to explain a refusal.
    pub fn validate_text(&self, json: &str) -> Result<(), Faults> {
        if self.validator.accepts_text(json.as_bytes()) {
            return Ok(());
        }
        let mut faults = Faults::default();
        match serde_json::from_str(json) {
            Ok(value) => self.explain(&value, &mut faults),
            Err(error) => faults.push(String::new(), error.to_string()),
        }
        Err(faults)
    }

    /// The value that a handler may see, or every reason why there is none.
    pub fn admit(&self, mut value: Value, coerce: bool, unknown: UnknownArguments) -> Result<Value, Faults> {
        let shapes = self.shapes();
        let mut valid = self.validator.accepts(&value);
        if !valid && coerce {
            conform::coerce(shapes, shapes.root(), &mut value, 0);
            valid = self.validator.accepts(&value);
        }
        let mut faults = Faults::default();
        if !valid {
            self.explain(&value, &mut faults);
        }
        conform::fit(shapes, shapes.root(), &mut value, unknown, &mut faults);
        if valid && faults.is_empty() { Ok(value) } else { Err(faults) }
    }

    /// The most branches in one union that refers onwards, if the schema is recursive.
    fn widest_recursive_union(&self) -> usize {
        let widest = || {
            let document = Document::new(&self.source);
            let unions =
                document.nodes.iter().flat_map(|node| ["anyOf", "oneOf"].map(|key| node.schema[key].as_array()));
            unions.flatten().map(|branches| branches.iter().filter(|branch| has_reference(branch)).count()).max()
        };
        *self
            .widest_recursive_union
            .get_or_init(|| self.shapes().recurs(self.shapes().root()).then(widest).flatten().unwrap_or(1).max(1))
    }

    fn explain(&self, value: &Value, faults: &mut Faults) {
        // The validator gathers every error first, and in a recursive union those multiply at each level.
        let (cost, depth) = cost_of_errors(value, 0);
        if cost.saturating_mul(self.widest_recursive_union().saturating_pow(depth)) > MAX_EXPLANATION_COST {
            return faults.push(String::new(), "does not match the schema, and is too large or deep to say where");
        }
        self.validator.visit_errors(value, |error| {
            faults.push_error(error);
            !faults.is_full()
        });
    }
}

/// The rough size in bytes of an error for every part of `value`, and how deep `value` nests.
fn cost_of_errors(value: &Value, path_bytes: usize) -> (usize, u32) {
    let add = |(cost, depth): (usize, u32), (inner_cost, inner_depth): (usize, u32)| {
        (cost.saturating_add(inner_cost), depth.max(inner_depth))
    };
    let own = (64 + path_bytes, 0);
    let (cost, depth) = match value {
        Value::Array(items) => items.iter().map(|item| cost_of_errors(item, path_bytes + 8)).fold(own, add),
        Value::Object(entries) => {
            entries.iter().map(|(key, entry)| cost_of_errors(entry, path_bytes + key.len())).fold(own, add)
        }
        _ => return own,
    };
    (cost, depth + 1)
}
