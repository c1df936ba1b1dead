use mcpgen_runtime::{ToolError, Valid};

use crate::Context;
use crate::generated::tools::test_tool_with_progress::{Args, Output};
use crate::samples::PAUSE;

pub async fn call(cx: Context, _args: Valid<Args>) -> Result<Output, ToolError> {
    for done in [0.0, 50.0, 100.0] {
        cx.progress(done, Some(100.0), None).await;
        tokio::time::sleep(PAUSE).await;
    }
    Ok("Reported progress.".into())
}
