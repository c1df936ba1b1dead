use mcpgen_runtime::{ToolError, Valid};

use crate::Context;
use crate::generated::tools::hasty::{Args, Output};

const LONG: std::time::Duration = std::time::Duration::from_secs(600);

pub async fn call(cx: Context, args: Valid<Args>) -> Result<Output, ToolError> {
    let _counted = cx.state.sleepers.clone();
    if args.block {
        std::thread::sleep(LONG);
    }
    tokio::time::sleep(LONG).await;
    Ok("too late".into())
}
