use mcpgen_runtime::{ResourceError, Valid};

use crate::Context;
use crate::generated::resources::NAME::{Args, Output};

pub async fn call(_cx: Context, _args: Valid<Args>) -> Result<Output, ResourceError> {
    Err(ResourceError::not_implemented())
}

mcpgen_runtime::check_signature!(call);
