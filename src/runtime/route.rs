//! Joins a declaration to its handler.

use std::marker::PhantomData;
use std::sync::Arc;

use futures::future::BoxFuture;
use serde_json::Value;

use crate::runtime::completion::Partial;
use crate::runtime::content::Output;
use crate::runtime::context::{Call, Context};
use crate::runtime::entry::Entry;
use crate::runtime::error::HandlerError;
use crate::runtime::valid::{Arguments, Valid};

/// A function of a call and its input, with the types of state and arguments erased.
type Erased<I, O> = Box<dyn Fn(Arc<Call>, I) -> Result<Pending<O>, HandlerError> + Send + Sync>;

/// A handler at work.
pub type Pending<O> = BoxFuture<'static, Result<O, HandlerError>>;
pub type Handler<S, A, O> = fn(Context<S>, Valid<A>) -> Pending<O>;
type Encode<O> = fn(Pending<O>) -> Pending<Output>;

/// Ties a generated module's `Args` and `Output` to their declaration.
#[doc(hidden)]
#[macro_export]
macro_rules! declaration {
    ($encode:ident, $json:literal) => {
        #[doc(hidden)]
        pub const DECLARATION: &str = $json;

        impl mcpgen_runtime::Arguments for Args {
            const DECLARATION: &'static str = DECLARATION;

            #[inline(never)]
            fn decode(admitted: serde_json::Value) -> serde_json::Result<Self> {
                serde_json::from_value(admitted)
            }
        }

        #[inline(never)]
        fn encode(output: mcpgen_runtime::Pending<Output>) -> mcpgen_runtime::Pending<mcpgen_runtime::Output> {
            Box::pin(async move { mcpgen_runtime::Output::$encode(output.await?) })
        }

        #[doc(hidden)]
        pub fn route<S: Send + Sync + 'static>(
            handler: mcpgen_runtime::Handler<S, Args, Output>,
        ) -> mcpgen_runtime::Route<S> {
            mcpgen_runtime::Route::new(handler, encode)
        }
    };
}

pub(crate) struct Served {
    pub entry: Entry,
    /// `None` for fixed content.
    pub handler: Option<Erased<Value, Output>>,
    pub completer: Option<Erased<Partial, Vec<String>>>,
}

/// A declaration with its handler, for a server whose state is `S`. Generated code makes these.
pub struct Route<S>(pub(crate) Served, PhantomData<fn(S)>);

impl<S: Send + Sync + 'static> Route<S> {
    /// `handler` has one type for all that matters here, and `encode` is compiled beside `O`.
    /// So a crate of handlers compiles very little for each of them.
    pub fn new<A: Arguments, O: 'static>(handler: Handler<S, A, O>, encode: Encode<O>) -> Self {
        let handler: Erased<Value, Output> =
            Box::new(move |call, arguments| Ok(encode(handler(Context::new(call)?, Valid::from_admitted(arguments)?))));
        Self::with(A::DECLARATION, Some(handler))
    }

    /// A declaration whose content stands in the spec.
    pub fn fixed(declaration: &str) -> Self {
        Self::with(declaration, None)
    }

    /// A route that answers from the checked arguments as JSON, with no generated types.
    pub fn untyped(declaration: &str, answer: fn(&Entry, Value) -> Result<Output, HandlerError>) -> Self {
        let entry = Entry::parse(declaration);
        Self::with(
            declaration,
            Some(Box::new(move |_, arguments| Ok(Box::pin(std::future::ready(answer(&entry, arguments)))))),
        )
    }

    pub fn completed_by<F>(mut self, completer: fn(Context<S>, Partial) -> F) -> Self
    where
        F: Future<Output = Result<Vec<String>, HandlerError>> + Send + 'static,
    {
        self.0.completer = Some(Box::new(move |call, partial| Ok(Box::pin(completer(Context::new(call)?, partial)))));
        self
    }

    fn with(declaration: &str, handler: Option<Erased<Value, Output>>) -> Self {
        Self(Served { entry: Entry::parse(declaration), handler, completer: None }, PhantomData)
    }
}
