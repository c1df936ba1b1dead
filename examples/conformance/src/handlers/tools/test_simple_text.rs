use mcpgen_runtime::{ToolError, Valid};

use crate::Context;
use crate::generated::tools::test_simple_text::{Args, Output};

pub async fn call(_cx: Context, _args: Valid<Args>) -> Result<Output, ToolError> {
    Ok("This is a simple text response for testing.".into())
}
