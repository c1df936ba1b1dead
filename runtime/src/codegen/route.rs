//! Joins each declaration to what backs it.

use std::marker::PhantomData;

use serde_json::Value;

use super::handler::{BoxedHandler, Pending};
use crate::api::completion::Partial;
use crate::api::context::Context;
use crate::api::error::{Failure, HandlerError, Outcome};
use crate::api::output::Output;
use crate::api::updates::Updates;
use crate::api::valid::{Arguments, Valid};
use crate::catalog::{Backing, Declaration, Entry, Handler, Identity, parse_generated};
use crate::process::running::Blueprint;
use crate::process::server::Server;

/// Ties a generated module's `Args` and `Output` to its `DECLARATION`.
///
/// `decode` and `encode` are compiled beside the types. So the crate that holds the handlers, which is
/// compiled again after every edit, has very little code for each of them.
#[doc(hidden)]
#[macro_export]
macro_rules! declaration {
    ($encode:ident) => {
        impl $crate::codegen::Arguments for Args {
            type Output = Output;

            const DECLARATION: &'static str = DECLARATION;

            #[inline(never)]
            fn decode(validated: &serde_json::Value) -> serde_json::Result<Self> {
                serde::Deserialize::deserialize(validated)
            }
        }

        #[inline(never)]
        fn encode(output: $crate::codegen::Pending<Output>) -> $crate::codegen::Pending<$crate::codegen::Output> {
            Box::pin(async move { $crate::codegen::Output::$encode(output.await?) })
        }

        #[doc(hidden)]
        pub fn route<S: Send + Sync + 'static>(
            handler: $crate::codegen::BoxedHandler<S, $crate::Valid<Args>, Output>,
        ) -> $crate::codegen::Route<S> {
            $crate::codegen::Route::handled(handler, encode)
        }
    };
}

/// A declaration with what backs it, for a server whose state is `S`. It is boxed because a debug build
/// holds all of a server's routes on the stack.
pub struct Route<S>(Box<Entry>, PhantomData<fn(S)>);

impl<S: Send + Sync + 'static> Route<S> {
    pub fn handled<A: Arguments, O: 'static>(
        handler: BoxedHandler<S, Valid<A>, O>,
        encode: fn(Pending<O>) -> Pending<Output>,
    ) -> Self {
        let erased: Handler =
            Box::new(move |_, call, arguments| Ok(encode(handler(Context::new(call)?, Valid::decode(arguments)?))));
        Self::new(parse_generated(A::DECLARATION), Backing::Handler(erased))
    }

    /// A declaration whose content stands in the spec. Both arguments are JSON.
    pub fn fixed(declaration: &str, content: &str) -> Self {
        Self::new(parse_generated(declaration), Backing::Fixed(parse_generated(content)))
    }

    /// A route with no generated types, for `mcpgen mock`. `answer` takes the place of the handler.
    pub fn mocked(declaration: Declaration, backing: Backing, answer: fn(&Entry, &Value) -> Outcome<Output>) -> Self {
        let handler: Handler =
            Box::new(move |entry, _, arguments| Ok(Box::pin(std::future::ready(answer(entry, arguments)))));
        match backing {
            Backing::Handler(()) => Self::new(declaration, Backing::Handler(handler)),
            Backing::Fixed(fixed) => Self::new(declaration, Backing::Fixed(fixed)),
        }
    }

    pub fn completed_by(mut self, completer: BoxedHandler<S, Partial, Vec<String>>) -> Self {
        self.0.completer = Some(Box::new(move |_, call, partial| {
            let suggestions = completer(Context::new(call)?, partial.clone());
            Ok(Box::pin(async { suggestions.await.map(Output::Completion) }))
        }));
        self
    }

    fn new(declaration: Declaration, backing: Backing<Handler>) -> Self {
        Self(Box::new(Entry::new(declaration, backing)), PhantomData)
    }
}

/// `identity` is JSON.
pub fn server<S>(identity: &str, routes: Vec<Route<S>>) -> Server<S> {
    let entries = routes.into_iter().map(|route| *route.0).collect();
    Server { blueprint: blueprint(identity, entries), state: PhantomData }
}

fn blueprint(identity: &str, entries: Vec<Entry>) -> Blueprint {
    Blueprint { identity: parse_generated::<Identity>(identity), entries, updates: Updates::default() }
}

pub fn not_implemented_because(reason: &'static str) -> HandlerError {
    Failure::NotImplemented(reason).into()
}
