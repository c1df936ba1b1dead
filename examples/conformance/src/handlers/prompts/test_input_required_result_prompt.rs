use mcpgen_runtime::{Message, PromptError, Valid};

use crate::Context;
use crate::generated::prompts::test_input_required_result_prompt::{Args, Output};
use crate::samples::{form, text};

pub async fn call(cx: Context, _args: Valid<Args>) -> Result<Output, PromptError> {
    let [answer] = cx.ask_all([("user_context", form("What context should the prompt use?", "context", "string"))])?;
    Ok(vec![Message::user(format!("Work in this context: {}", text(&answer["content"]["context"])))])
}
