use mcpgen_runtime::{Message, PromptError, Valid};

use crate::Context;
use crate::generated::prompts::restricted::{Args, Output};

pub async fn call(_cx: Context, args: Valid<Args>) -> Result<Output, PromptError> {
    Ok(vec![Message::user(format!("{:?}", args.level))])
}
