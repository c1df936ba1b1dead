use mcpgen_runtime::{ToolError, Valid};

use crate::generated::tools::query::{Args, Output};
use crate::{Context, database};

pub async fn call(cx: Context, args: Valid<Args>) -> Result<Output, ToolError> {
    database::select(&cx, &args.sql, &args.parameters, args.limit)
}

mcpgen_runtime::check_signature!(call);
