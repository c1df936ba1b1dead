use mcpgen_runtime::{ToolError, Valid};

use crate::Context;
use crate::generated::tools::test_error_handling::{Args, Output};

pub async fn call(_cx: Context, _args: Valid<Args>) -> Result<Output, ToolError> {
    Err(ToolError::message("This tool intentionally returns an error for testing"))
}
