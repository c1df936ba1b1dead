use mcpgen_runtime::{LogLevel, ToolError, Valid};

use crate::Context;
use crate::generated::tools::test_tool_with_logging::{Args, Output};
use crate::samples::PAUSE;

pub async fn call(cx: Context, _args: Valid<Args>) -> Result<Output, ToolError> {
    for step in ["Tool execution started", "Tool processing data", "Tool execution completed"] {
        cx.log(LogLevel::Info, step).await;
        tokio::time::sleep(PAUSE).await;
    }
    Ok("Logged three messages.".into())
}
