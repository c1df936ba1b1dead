use mcpgen_runtime::{Question, ToolError, Valid};

use crate::Context;
use crate::generated::tools::test_input_required_result_sampling::{Args, Output};
use crate::samples::text;

pub async fn call(cx: Context, _args: Valid<Args>) -> Result<Output, ToolError> {
    let [answer] = cx.ask_all([("capital_question", Question::sample("What is the capital of France?", 100))])?;
    Ok(text(&answer["content"]["text"]).into())
}
