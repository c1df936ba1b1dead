use std::time::Duration;

use mcpgen_runtime::{ToolError, Valid};

use crate::Context;
use crate::generated::tools::stall::{Args, Output};

pub async fn call(cx: Context, args: Valid<Args>) -> Result<Output, ToolError> {
    let _counted = cx.state.sleepers.clone();
    std::thread::sleep(Duration::from_millis(args.milliseconds));
    tokio::time::sleep(Duration::from_millis(1)).await;
    Ok("woke".into())
}

mcpgen_runtime::check_signature!(call);
