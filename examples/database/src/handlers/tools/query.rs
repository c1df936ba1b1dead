use mcpgen_runtime::{ToolError, Valid};

use crate::Context;
use crate::database;
use crate::generated::tools::query::{Args, Output};

pub async fn call(cx: Context, args: Valid<Args>) -> Result<Output, ToolError> {
    database::select(&cx, &args.sql, &args.parameters, args.limit)
}
