use mcpgen_runtime::{Content, Contents, ToolError, Valid, json};

use crate::Context;
use crate::generated::tools::test_multiple_content_types::{Args, Output};
use crate::samples::PIXEL;

pub async fn call(_cx: Context, _args: Valid<Args>) -> Result<Output, ToolError> {
    let record = Contents::json(&json!({ "test": "data", "value": 123 }))?.with_mime_type("application/json");
    let blocks = vec![
        Content::text("Multiple content types test:"),
        Content::image(PIXEL, "image/png"),
        Content::resource("test://mixed-content-resource", record),
    ];
    Ok(blocks.into())
}
