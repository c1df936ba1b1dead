use mcpgen_runtime::{ToolError, Valid};

use crate::Context;
use crate::generated::tools::erase::{Args, Output};

pub async fn call(_cx: Context, args: Valid<Args>) -> Result<Output, ToolError> {
    Ok(format!("erased {}", args.text).into())
}
