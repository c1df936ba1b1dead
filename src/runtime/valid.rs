//! Arguments that have passed their schema.

use serde_json::Value;

use crate::runtime::entry::Entry;
use crate::runtime::error::{Failure, HandlerError};
use crate::runtime::schema::Faults;

/// Implemented by each generated `Args` type.
pub trait Arguments: Sized + Send + 'static {
    /// The declaration that these arguments belong to, as JSON.
    #[doc(hidden)]
    const DECLARATION: &'static str;

    #[doc(hidden)]
    fn decode(admitted: Value) -> serde_json::Result<Self>;
}

/// Arguments that were checked against the published schema. There is no other way to make one.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[serde(transparent)]
pub struct Valid<A>(A);

impl<A: Arguments> Valid<A> {
    /// Checks `arguments` as the server does, for a unit test that calls a handler directly.
    pub fn check(arguments: Value) -> Result<Self, HandlerError> {
        Self::from_admitted(Entry::parse(A::DECLARATION).admit(arguments)?)
    }

    pub(crate) fn from_admitted(arguments: Value) -> Result<Self, HandlerError> {
        A::decode(arguments).map(Self).map_err(does_not_fit)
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
