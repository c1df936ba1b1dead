use mcpgen_runtime::{ToolError, Valid};

use crate::Context;
use crate::generated::tools::limited::{Args, Output};

pub async fn call(_cx: Context, _args: Valid<Args>) -> Result<Output, ToolError> {
    Ok("admitted".into())
}
