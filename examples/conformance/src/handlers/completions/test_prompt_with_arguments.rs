use mcpgen_runtime::{HandlerError, Partial};

use crate::Context;

pub async fn complete(_cx: Context, typed: Partial) -> Result<Vec<String>, HandlerError> {
    let words = ["paris", "park", "party"].into_iter().filter(|word| word.starts_with(&typed.value));
    Ok(words.map(str::to_owned).collect())
}
