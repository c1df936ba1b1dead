use mcpgen_runtime::{ToolError, Valid};

use crate::Context;
use crate::generated::tools::NAME::{Args, Output};

pub async fn call(_cx: Context, _args: Valid<Args>) -> Result<Output, ToolError> {
    Err(ToolError::not_implemented())
}

mcpgen_runtime::check_signature!(call);
