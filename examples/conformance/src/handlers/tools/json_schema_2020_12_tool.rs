use mcpgen_runtime::{ToolError, Valid};

use crate::Context;
use crate::generated::tools::json_schema_2020_12_tool::{Args, Output};

pub async fn call(_cx: Context, args: Valid<Args>) -> Result<Output, ToolError> {
    Ok(serde_json::to_string(&*args)?.into())
}
