//! Takes a user's function as a handler, and makes the compiler report a wrong signature in the user's file.
//!
//! The compiler reports a mismatch where a function is used, not where it is defined. So a stub ends with
//! `check_signature!`, which uses the handler in its own file.

use futures::future::BoxFuture;

use crate::api::context::Context;
use crate::api::error::HandlerError;

/// A handler at work.
pub type Pending<O> = BoxFuture<'static, Result<O, HandlerError>>;
/// A handler for the state `S`, from the input `I` to the output `O`.
pub type BoxedHandler<S, I, O> = Box<dyn Fn(Context<S>, I) -> Pending<O> + Send + Sync>;

pub fn box_handler<S, I, O, F>(handler: impl Fn(Context<S>, I) -> F + Send + Sync + 'static) -> BoxedHandler<S, I, O>
where
    F: Future<Output = Result<O, HandlerError>> + Send + 'static,
{
    Box::new(move |context, input| Box::pin(handler(context, input)))
}

/// Has the compiler check a handler's signature in the handler's own file.
///
/// Each stub ends with `check_signature!(call);` or `check_signature!(complete);`. The line is optional.
/// Without it, the compiler reports a wrong signature where generated code uses the handler.
///
/// ```
/// # use mcpgen_runtime::{HandlerError, Partial};
/// # pub struct State;
/// # pub type Context = mcpgen_runtime::Context<State>;
/// pub async fn complete(_cx: Context, typed: Partial) -> Result<Vec<String>, HandlerError> {
///     Ok(vec![typed.value.to_uppercase()])
/// }
///
/// mcpgen_runtime::check_signature!(complete);
/// # fn main() {}
/// ```
#[macro_export]
macro_rules! check_signature {
    ($handler:ident) => {
        $crate::define_box_handler!($handler $handler);
    };
}

/// Defines a `box_handler` in a handler's module. It takes any argument, so that generated code, which
/// passes it the handler once more, does not repeat the error.
#[doc(hidden)]
#[macro_export]
#[expect(clippy::crate_in_macro_def, reason = "`State` is in the user's crate")]
macro_rules! define_box_handler {
    (call $handler:ident) => {
        $crate::define_box_handler!($handler, $crate::Valid<Args>, <Args as $crate::codegen::Arguments>::Output);
    };
    (complete $handler:ident) => {
        $crate::define_box_handler!($handler, $crate::Partial, Vec<String>);
    };
    ($handler:ident, $input:ty, $output:ty) => {
        #[doc(hidden)]
        pub fn __box_handler<F>(_: F) -> $crate::codegen::BoxedHandler<crate::State, $input, $output> {
            $crate::codegen::box_handler::<crate::State, $input, $output, _>($handler)
        }
    };
}

/// A module's handler, boxed. The inner import shadows the outer one if the module has `check_signature!`.
#[doc(hidden)]
#[macro_export]
#[expect(clippy::crate_in_macro_def, reason = "the handlers are in the user's crate")]
macro_rules! boxed_handler_of {
    ($group:ident::$module:ident, $handler:ident) => {{
        #[allow(unused_imports)]
        use $crate::codegen::box_handler as __box_handler;
        {
            #[allow(unused_imports)]
            use crate::handlers::$group::$module::*;
            __box_handler(crate::handlers::$group::$module::$handler)
        }
    }};
}
