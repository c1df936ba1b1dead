use mcpgen_runtime::{ResourceError, Valid};

use crate::Context;
use crate::generated::resources::unwritten::{Args, Output};

pub async fn call(_cx: Context, _args: Valid<Args>) -> Result<Output, ResourceError> {
    Err(ResourceError::not_implemented())
}
