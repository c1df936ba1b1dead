use mcpgen_runtime::{Question, ToolError, Valid, json};

use crate::Context;
use crate::generated::tools::test_elicitation::{Args, Output};
use crate::samples::outcome;

pub async fn call(cx: Context, args: Valid<Args>) -> Result<Output, ToolError> {
    let schema = json!({
        "type": "object",
        "properties": { "username": { "type": "string" }, "email": { "type": "string" } },
        "required": ["username", "email"],
    });
    let [answer] = cx.ask_all([("user", Question::form(&args.message, schema))])?;
    Ok(format!("User response: {}", outcome(&answer)).into())
}
