use mcpgen_runtime::{ToolError, Valid};

use crate::Context;
use crate::generated::tools::test_input_required_result_elicitation::{Args, Output};
use crate::samples::{form, text};

pub async fn call(cx: Context, _args: Valid<Args>) -> Result<Output, ToolError> {
    let [answer] = cx.ask_all([("user_name", form("What is your name?", "name", "string"))])?;
    Ok(format!("Hello, {}!", text(&answer["content"]["name"])).into())
}
