use mcpgen_runtime::{Question, ToolError, Valid, json};

use crate::Context;
use crate::generated::tools::test_elicitation_sep1330_enums::{Args, Output};
use crate::samples::outcome;

pub async fn call(cx: Context, _args: Valid<Args>) -> Result<Output, ToolError> {
    let plain = json!({ "type": "string", "enum": ["option1", "option2", "option3"] });
    let titled =
        [1, 2, 3].map(|number| json!({ "const": format!("value{number}"), "title": format!("Choice {number}") }));
    let properties = json!({
        "untitledSingle": plain,
        "titledSingle": { "type": "string", "oneOf": titled },
        "legacyEnum": { "type": "string", "enum": ["opt1", "opt2", "opt3"], "enumNames": ["One", "Two", "Three"] },
        "untitledMulti": { "type": "array", "items": plain },
        "titledMulti": { "type": "array", "items": { "anyOf": titled } },
    });
    let form = Question::form("Make your choices.", json!({ "type": "object", "properties": properties }));
    let [answer] = cx.ask_all([("form", form)])?;
    Ok(format!("Elicitation completed: {}", outcome(&answer)).into())
}
