//! Holds a call's arguments to their schema.

use std::sync::Arc;

use serde_json::Value;

use crate::api::error::Outcome;
use crate::catalog::Entry;
use crate::pipeline::invocation::Input;

pub fn validate(entry: &Entry, input: Input<Value>) -> Outcome<Input> {
    Ok(match input {
        Input::Arguments(arguments) => Input::Arguments(Arc::new(entry.validate(arguments)?)),
        // What the person is still typing cannot be expected to fit.
        Input::Completion(partial) => Input::Completion(partial),
    })
}
