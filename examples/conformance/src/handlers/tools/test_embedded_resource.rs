use mcpgen_runtime::{Content, Contents, ToolError, Valid};

use crate::Context;
use crate::generated::tools::test_embedded_resource::{Args, Output};

pub async fn call(_cx: Context, _args: Valid<Args>) -> Result<Output, ToolError> {
    let contents = Contents::text("This is an embedded resource content.").with_mime_type("text/plain");
    Ok(Content::resource("test://embedded-resource", contents).into())
}
