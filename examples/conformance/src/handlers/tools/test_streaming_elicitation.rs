use mcpgen_runtime::{ToolError, Valid};

use crate::Context;
use crate::generated::tools::test_streaming_elicitation::{Args, Output};
use crate::samples::{form, outcome};

pub async fn call(cx: Context, _args: Valid<Args>) -> Result<Output, ToolError> {
    cx.progress(1.0, Some(2.0), Some("About to ask")).await;
    let [answer] = cx.ask_all([("go", form("Go on?", "ok", "boolean"))])?;
    Ok(outcome(&answer).into())
}
