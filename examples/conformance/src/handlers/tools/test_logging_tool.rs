use mcpgen_runtime::{LogLevel, ToolError, Valid};

use crate::Context;
use crate::generated::tools::test_logging_tool::{Args, Output};

pub async fn call(cx: Context, _args: Valid<Args>) -> Result<Output, ToolError> {
    cx.log(LogLevel::Info, "Working").await;
    Ok("Done.".into())
}
