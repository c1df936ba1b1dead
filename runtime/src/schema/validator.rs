//! The jsonschema crate, set up once for every use.

use std::sync::Arc;

use jsonschema::json::{Json, JsonText};
use jsonschema::{Draft, Retrieve, ValidationError, ValidationOptions};
use serde_json::Value;

/// The dialect that `schema` declares, or 2020-12.
pub fn dialect(schema: &Value) -> Draft {
    Draft::Draft202012.detect(schema)
}

/// Validator settings: known formats are asserted, and a `$ref` never reaches the network.
pub fn options() -> ValidationOptions<'static> {
    options_for()
}

fn options_for<F: Json>() -> ValidationOptions<'static, Arc<dyn Retrieve>, F> {
    jsonschema::options_for().offline().should_validate_formats(true)
}

/// Validates JSON as text, so that a large result is never built as a tree.
///
/// Arguments go through it too. jsonschema is compiled anew for each representation of JSON, and a
/// second one would slow every build of a server by more than it could speed up a call.
pub struct Validator(jsonschema::Validator<JsonText>);

impl Validator {
    pub fn compile(schema: &Value) -> Result<Self, ValidationError<'static>> {
        options_for().build(schema).map(Self)
    }

    pub fn accepts(&self, value: &Value) -> bool {
        serde_json::to_vec(value).is_ok_and(|json| self.accepts_text(&json))
    }

    pub fn accepts_text(&self, json: &[u8]) -> bool {
        JsonText::parse(json).is_ok_and(|document| self.0.is_valid(document.root()))
    }

    /// Passes each of `value`'s errors to `visit`, for as long as that returns true.
    pub(super) fn visit_errors(&self, value: &Value, mut visit: impl FnMut(&ValidationError) -> bool) {
        let json = value.to_string();
        if let Ok(document) = JsonText::parse(json.as_bytes()) {
            self.0.iter_errors(document.root()).all(|error| visit(&error));
        }
    }
}
