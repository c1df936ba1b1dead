use mcpgen_runtime::{Content, Contents, Message, PromptError, Valid};

use crate::Context;
use crate::generated::prompts::test_prompt_with_embedded_resource::{Args, Output};

pub async fn call(_cx: Context, args: Valid<Args>) -> Result<Output, PromptError> {
    let contents = Contents::text("Embedded resource content for testing.").with_mime_type("text/plain");
    let embedded = Content::resource(&args.resource_uri, contents);
    Ok(vec![Message::user(embedded), Message::user("Please process the embedded resource above.")])
}
