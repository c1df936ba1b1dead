use mcpgen_runtime::{Content, ToolError, Valid};

use crate::Context;
use crate::generated::tools::test_image_content::{Args, Output};
use crate::samples::PIXEL;

pub async fn call(_cx: Context, _args: Valid<Args>) -> Result<Output, ToolError> {
    Ok(Content::image(PIXEL, "image/png").into())
}
