//! JSON Schema as a server needs it: a verdict on a value, and the mending that policy allows.

mod algebra;
pub mod conform;
pub mod document;
mod evaluate;
mod faults;
pub mod shape;

use std::sync::{Arc, OnceLock};

use jsonschema::json::Json;
use jsonschema::{Draft, Retrieve, ValidationError, Validator};
use serde_json::Value;

use self::document::Document;
pub use self::faults::{Fault, Faults};
use self::shape::Shapes;
use crate::runtime::policy::UnknownArguments;

/// In bytes of errors, roughly: enough for a few thousand values.
const MAX_EXPLANATION_COST: usize = 1 << 20;

/// The dialect that `schema` declares, or 2020-12.
pub fn dialect(schema: &Value) -> Draft {
    Draft::Draft202012.detect(schema)
}

/// Validator settings: known formats are asserted, and a `$ref` never reaches the network.
pub fn options() -> jsonschema::ValidationOptions<'static> {
    options_for()
}

/// The same, for any representation of JSON.
pub fn options_for<F: Json>() -> jsonschema::ValidationOptions<'static, Arc<dyn Retrieve>, F> {
    jsonschema::options_for().offline().should_validate_formats(true)
}

/// A compiled schema.
pub struct Schema {
    source: Value,
    validator: Validator,
    shapes: OnceLock<Shapes>,
    branching: OnceLock<usize>,
}

impl Schema {
    pub fn compile(source: Value) -> Result<Self, ValidationError<'static>> {
        let validator = options().build(&source)?;
        Ok(Self { source, validator, shapes: OnceLock::new(), branching: OnceLock::new() })
    }

    pub fn source(&self) -> &Value {
        &self.source
    }

    pub fn shapes(&self) -> &Shapes {
        self.shapes.get_or_init(|| Shapes::of(&Document::new(&self.source)))
    }

    /// JSON Schema's verdict, with nothing mended.
    pub fn validate(&self, value: &Value) -> Result<(), Faults> {
        if self.validator.is_valid(value) {
            return Ok(());
        }
        let mut faults = Faults::default();
        self.explain(value, &mut faults);
        Err(faults)
    }

    /// The value that a handler may see, or every reason why there is none.
    pub fn admit(&self, mut value: Value, coerce: bool, unknown: UnknownArguments) -> Result<Value, Faults> {
        let shapes = self.shapes();
        let mut valid = self.validator.is_valid(&value);
        if !valid && coerce {
            conform::coerce(shapes, shapes.root(), &mut value, 0);
            valid = self.validator.is_valid(&value);
        }
        let mut faults = Faults::default();
        if !valid {
            self.explain(&value, &mut faults);
        }
        conform::fit(shapes, shapes.root(), &mut value, unknown, &mut faults);
        if valid && faults.is_empty() { Ok(value) } else { Err(faults) }
    }

    /// The most branches in one union that refers onwards, if the schema is recursive.
    fn branching(&self) -> usize {
        let widest = || {
            let document = Document::new(&self.source);
            let unions =
                document.nodes.iter().flat_map(|node| ["anyOf", "oneOf"].map(|key| node.schema[key].as_array()));
            unions
                .flatten()
                .map(|branches| branches.iter().filter(|branch| document::has_reference(branch)).count())
                .max()
        };
        *self
            .branching
            .get_or_init(|| self.shapes().recurs(self.shapes().root()).then(widest).flatten().unwrap_or(1).max(1))
    }

    fn explain(&self, value: &Value, faults: &mut Faults) {
        // The validator gathers every error first, and in a recursive union those multiply at each level.
        let (cost, depth) = cost_of_errors(value, 0);
        if cost.saturating_mul(self.branching().saturating_pow(depth)) > MAX_EXPLANATION_COST {
            return faults.push(String::new(), "does not match the schema, and is too large or deep to say where");
        }
        for error in self.validator.iter_errors(value) {
            if faults.is_full() {
                break;
            }
            faults.push_error(&error);
        }
    }
}

/// What an error for every part of `value` would weigh, and how deep it nests.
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
