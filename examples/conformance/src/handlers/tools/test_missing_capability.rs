use mcpgen_runtime::{Question, ToolError, Valid};

use crate::Context;
use crate::generated::tools::test_missing_capability::{Args, Output};
use crate::samples::text;

pub async fn call(cx: Context, _args: Valid<Args>) -> Result<Output, ToolError> {
    let [answer] = cx.ask_all([("word", Question::sample("Say one word.", 10))])?;
    Ok(text(&answer["content"]["text"]).into())
}
