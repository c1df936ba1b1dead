//! What a completion handler is given.

use std::collections::HashMap;

/// What the person has typed so far. It is incomplete, so no schema has checked it.
///
/// ```
/// # use mcpgen_runtime::{Context, HandlerError, Partial};
/// pub async fn complete(_cx: Context<()>, typed: Partial) -> Result<Vec<String>, HandlerError> {
///     let services = ["billing", "search"].into_iter().filter(|name| name.starts_with(&typed.value));
///     Ok(services.map(String::from).collect())
/// }
/// ```
#[derive(Clone, Debug)]
pub struct Partial {
    /// The name of the argument or variable that is being typed.
    pub argument: String,
    /// Its text so far.
    pub value: String,
    /// The other arguments that have values already.
    pub others: HashMap<String, String>,
}
