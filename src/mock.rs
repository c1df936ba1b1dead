//! A server made straight from a model: the real runtime and guards, with examples in place of handlers.

use anyhow::Result;
use jsonschema::json::cmp::equal;
use mcpgen_runtime::catalog::{Entry, Kind};
use mcpgen_runtime::codegen::{self, Output, Route};
use mcpgen_runtime::{HandlerError, Server};
use serde_json::Value;

use crate::model::Model;

pub fn server(model: Model) -> Result<Server<()>> {
    let routes = model.items.into_iter().map(|item| Route::mocked(item.declaration, item.backing, answer));
    Ok(codegen::server(&serde_json::to_string(&model.identity)?, routes.collect()))
}

fn answer(entry: &Entry, arguments: &Value) -> Result<Output, HandlerError> {
    let declaration = &entry.declaration;
    let whole = |arguments: &Value| Value::Object(entry.with_defaults(arguments));
    let known =
        || declaration.examples.iter().filter_map(|example| Some((&example.arguments, example.result.as_ref()?)));
    match known().find(|(example, _)| equal(&whole(example), &whole(arguments))) {
        Some((_, Value::String(text))) if declaration.listing.output_schema.is_none() => {
            Output::reply(text.as_str().into())
        }
        Some((_, result)) => Output::structured(result),
        None if declaration.kind == Kind::Tool => {
            let examples: String = known().map(|(arguments, _)| format!("\n- {arguments}")).collect();
            let others = if examples.is_empty() { examples } else { format!(" It has examples for:{examples}") };
            Err(HandlerError::message(format!(
                "This is a mock, so `{}` is not implemented, and the spec has no example for these arguments.{others}",
                declaration.name()
            )))
        }
        None => Err(codegen::not_implemented_because(
            "This is a mock, and the spec has no example or fixed content for it.",
        )),
    }
}
