use mcpgen_runtime::{Content, Message, PromptError, Valid};

use crate::Context;
use crate::generated::prompts::test_prompt_with_image::{Args, Output};
use crate::samples::PIXEL;

pub async fn call(_cx: Context, _args: Valid<Args>) -> Result<Output, PromptError> {
    Ok(vec![Message::user(Content::image(PIXEL, "image/png")), Message::user("Please analyze the image above.")])
}
