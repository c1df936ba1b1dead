use mcpgen_runtime::{Question, ToolError, Valid};

use crate::Context;
use crate::generated::tools::test_input_required_result_multiple_inputs::{Args, Output};
use crate::samples::{form, text};

pub async fn call(cx: Context, _args: Valid<Args>) -> Result<Output, ToolError> {
    let [name, greeting, roots] = cx.ask_all([
        ("user_name", form("What is your name?", "name", "string")),
        ("greeting", Question::sample("Generate a greeting", 50)),
        ("client_roots", Question::roots()),
    ])?;
    Ok(format!("{} {} {}", text(&greeting["content"]["text"]), text(&name["content"]["name"]), roots["roots"]).into())
}
