use mcpgen_runtime::{ResourceError, Valid};

use crate::Context;
use crate::generated::resources::static_binary::{Args, Output};
use crate::samples::PIXEL;

pub async fn call(_cx: Context, _args: Valid<Args>) -> Result<Output, ResourceError> {
    Ok(Output::bytes(PIXEL))
}
