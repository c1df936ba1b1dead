use mcpgen_runtime::{Question, ToolError, Valid};

use crate::Context;
use crate::generated::tools::test_input_required_result_list_roots::{Args, Output};

pub async fn call(cx: Context, _args: Valid<Args>) -> Result<Output, ToolError> {
    let [answer] = cx.ask_all([("client_roots", Question::roots())])?;
    Ok(format!("Roots: {}", answer["roots"]).into())
}
