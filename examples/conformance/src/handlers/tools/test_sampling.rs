use mcpgen_runtime::{Question, ToolError, Valid};

use crate::Context;
use crate::generated::tools::test_sampling::{Args, Output};
use crate::samples::text;

pub async fn call(cx: Context, args: Valid<Args>) -> Result<Output, ToolError> {
    let [answer] = cx.ask_all([("answer", Question::sample(&args.prompt, 100))])?;
    Ok(format!("LLM response: {}", text(&answer["content"]["text"])).into())
}
