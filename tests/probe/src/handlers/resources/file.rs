use mcpgen_runtime::{ResourceError, Valid};

use crate::Context;
use crate::generated::resources::file::{Args, Output};

pub async fn call(_cx: Context, args: Valid<Args>) -> Result<Output, ResourceError> {
    if args.path == "missing" {
        return Err(ResourceError::not_found());
    }
    Output::json(&*args)
}
