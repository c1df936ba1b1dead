use mcpgen_runtime::{Question, ToolError, Valid, json};

use crate::Context;
use crate::generated::tools::test_elicitation_sep1034_defaults::{Args, Output};
use crate::samples::outcome;

pub async fn call(cx: Context, _args: Valid<Args>) -> Result<Output, ToolError> {
    let properties = json!({
        "name": { "type": "string", "default": "John Doe" },
        "age": { "type": "integer", "default": 30 },
        "score": { "type": "number", "default": 95.5 },
        "status": { "type": "string", "enum": ["active", "inactive", "pending"], "default": "active" },
        "verified": { "type": "boolean", "default": true },
    });
    let form = Question::form("Check these details.", json!({ "type": "object", "properties": properties }));
    let [answer] = cx.ask_all([("form", form)])?;
    Ok(format!("Elicitation completed: {}", outcome(&answer)).into())
}
