use mcpgen_runtime::{ToolError, Valid};

use crate::Context;
use crate::generated::tools::exact::{Args, Output};

pub async fn call(_cx: Context, args: Valid<Args>) -> Result<Output, ToolError> {
    Ok(args.into_inner().text.into())
}
