//! Holds a tool's result to its `outputSchema`. A result that fails is the server's fault, not the model's.

use crate::api::error::Outcome;
use crate::api::output::Output;
use crate::catalog::Entry;

pub fn validate(entry: &Entry, output: &Output) -> Outcome<()> {
    let Some(schema) = entry.output() else { return Ok(()) };
    let Output::Tool { structured: Some(json), .. } = output else {
        return Err("the tool has an outputSchema, but its result is not structured".into());
    };
    Ok(schema
        .validate_text(json.as_str())
        .map_err(|faults| format!("the result does not match outputSchema:{faults}"))?)
}
