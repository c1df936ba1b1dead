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
}

impl Schema {
    pub fn compile(source: Value) -> Result<Self, ValidationError<'static>> {
        let validator = options().build(&source)?;
        Ok(Self { source, validator, shapes: OnceLock::new() })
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

    fn explain(&self, value: &Value, faults: &mut Faults) {
        for error in self.validator.iter_errors(value) {
            if faults.is_full() {
                break;
            }
            faults.push_error(&error);
        }
    }
}
