//! Arguments that have passed their schema.

use serde_json::Value;

use super::error::{Failure, HandlerError, Outcome};
use crate::schema::Faults;

/// Implemented by each generated `Args` type.
#[doc(hidden)]
pub trait Arguments: Sized + Send + 'static {
    /// What the handler for these arguments returns.
    type Output;

    /// The declaration that these arguments belong to, as JSON.
    const DECLARATION: &'static str;

    fn decode(validated: &Value) -> serde_json::Result<Self>;
}

/// Arguments that were checked against the published schema. There is no other way to make one.
///
/// ```
/// # use mcpgen_runtime::Valid;
/// # struct Args { title: String, urgent: bool }
/// fn title(args: Valid<Args>) -> String {
///     if args.urgent { args.title.to_uppercase() } else { args.into_inner().title }
/// }
/// ```
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[serde(transparent)]
pub struct Valid<A>(A);

impl<A: Arguments> Valid<A> {
    pub(crate) fn decode(validated: &Value) -> Outcome<Self> {
        A::decode(validated).map(Self).map_err(does_not_fit)
    }
}

impl<A> Valid<A> {
    /// The arguments by value, to move fields out of them.
    pub fn into_inner(self) -> A {
        self.0
    }
}

impl<A> std::ops::Deref for Valid<A> {
    type Target = A;

    fn deref(&self) -> &A {
        &self.0
    }
}

/// serde's message is dropped because it repeats the value.
fn does_not_fit(_: serde_json::Error) -> HandlerError {
    let mut faults = Faults::default();
    faults.push(String::new(), "holds something that the handler's types cannot represent");
    Failure::InvalidArguments(faults).into()
}
