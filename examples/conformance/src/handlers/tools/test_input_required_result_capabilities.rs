use mcpgen_runtime::{Question, ToolError, Valid};

use crate::Context;
use crate::generated::tools::test_input_required_result_capabilities::{Args, Output};
use crate::samples::form;

pub async fn call(cx: Context, _args: Valid<Args>) -> Result<Output, ToolError> {
    let person = form("What is your name?", "name", "string");
    let question = if cx.can_ask(&person) { person } else { Question::sample("Suggest a name.", 10) };
    let [answer] = cx.ask_all([("name", question)])?;
    Ok(answer["content"].to_string().into())
}
