use mcpgen_runtime::{ToolError, Valid};

use crate::Context;
use crate::generated::tools::test_input_required_result_multi_round::{Args, Output};
use crate::samples::{form, text};

pub async fn call(cx: Context, _args: Valid<Args>) -> Result<Output, ToolError> {
    let [first] = cx.ask_all([("step1", form("Step 1: What is your name?", "name", "string"))])?;
    let [second] = cx.ask_all([("step2", form("Step 2: What is your favorite color?", "color", "string"))])?;
    Ok(format!("{} likes {}.", text(&first["content"]["name"]), text(&second["content"]["color"])).into())
}
