//! A server made straight from a model: the real runtime and guards, with examples in place of handlers.

use anyhow::Result;
use jsonschema::json::cmp::equal;
use serde_json::Value;

use crate::model::{Item, Model};
use crate::runtime::declaration::Kind;
use crate::runtime::entry::Entry;
use crate::runtime::{HandlerError, Output, Route, Server};

pub fn server(model: &Model) -> Result<Server<()>> {
    let routes = model.items.iter().map(route).collect::<Result<_>>()?;
    Ok(Server::new(&serde_json::to_string(&model.identity)?, routes))
}

fn route(item: &Item) -> Result<Route<()>> {
    let declaration = serde_json::to_string(&item.declaration)?;
    Ok(if item.has_handler() { Route::untyped(&declaration, answer) } else { Route::fixed(&declaration) })
}

fn answer(entry: &Entry, arguments: Value) -> Result<Output, HandlerError> {
    let declaration = &entry.declaration;
    let whole = |arguments: &Value| Value::Object(entry.with_defaults(arguments));
    let known =
        || declaration.examples.iter().filter_map(|example| Some((&example.arguments, example.result.as_ref()?)));
    match known().find(|(example, _)| equal(&whole(example), &whole(&arguments))) {
        Some((_, Value::String(text))) if entry.output().is_none() => Output::reply(text.as_str().into()),
        Some((_, result)) => Output::structured(result),
        None if declaration.kind == Kind::Tool => {
            let examples: String = known().map(|(arguments, _)| format!("\n- {arguments}")).collect();
            let others = if examples.is_empty() { examples } else { format!(" It has examples for:{examples}") };
            Err(HandlerError::message(format!(
                "This is a mock, so `{}` is not implemented, and the spec has no example for these arguments.{others}",
                declaration.name
            )))
        }
        None => Err(HandlerError::not_implemented_because(
            "This is a mock, and the spec has no example or fixed content for it.",
        )),
    }
}
