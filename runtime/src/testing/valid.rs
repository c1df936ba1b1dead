//! Valid arguments for a unit test.

use serde_json::Value;

use crate::api::error::HandlerError;
use crate::api::valid::{Arguments, Valid};
use crate::catalog::{Backing, Entry, Handler, parse_generated};

impl<A: Arguments> Valid<A> {
    /// Checks `arguments` as the server does, for a unit test that calls a handler's helper directly.
    pub fn check(arguments: Value) -> Result<Self, HandlerError> {
        Self::decode(&validate(A::DECLARATION, arguments)?)
    }
}

fn validate(declaration: &str, arguments: Value) -> Result<Value, HandlerError> {
    let stub: Handler = Box::new(|_, _, _| Err(HandlerError::not_implemented()));
    Entry::new(parse_generated(declaration), Backing::Handler(stub)).validate(arguments)
}
