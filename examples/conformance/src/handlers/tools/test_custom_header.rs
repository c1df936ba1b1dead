use mcpgen_runtime::{ToolError, Valid};

use crate::Context;
use crate::generated::tools::test_custom_header::{Args, Output};

pub async fn call(_cx: Context, args: Valid<Args>) -> Result<Output, ToolError> {
    Ok(args.region.as_str().into())
}
