use mcpgen_runtime::{ToolError, Valid};

use crate::Context;
use crate::generated::tools::test_input_required_result_request_state::{Args, Output};
use crate::samples::{form, outcome};

pub async fn call(cx: Context, _args: Valid<Args>) -> Result<Output, ToolError> {
    let [answer] = cx.ask_all([("confirm", form("Please confirm", "ok", "boolean"))])?;
    // The runtime refuses a round whose state does not verify.
    Ok(format!("state-ok: {}", outcome(&answer)).into())
}
