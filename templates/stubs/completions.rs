use mcpgen_runtime::{HandlerError, Partial};

use crate::Context;

pub async fn complete(_cx: Context, _typed: Partial) -> Result<Vec<String>, HandlerError> {
    Err(HandlerError::not_implemented())
}

mcpgen_runtime::check_signature!(complete);
