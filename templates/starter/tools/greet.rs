use std::sync::atomic::Ordering;

use mcpgen_runtime::{ToolError, Valid};

use crate::Context;
use crate::generated::tools::greet::{Args, Language, Output};

pub async fn call(cx: Context, args: Valid<Args>) -> Result<Output, ToolError> {
    let hello = match args.language {
        Language::En => "Hello",
        Language::Es => "Hola",
        Language::Fr => "Bonjour",
    };
    cx.state.greetings.fetch_add(1, Ordering::Relaxed);
    cx.resource_changed("greetings://count");
    let greeting = format!("{hello}, {}!", args.name);
    Ok(Output { greeting })
}

mcpgen_runtime::check_signature!(call);

#[cfg(test)]
mod tests {
    use mcpgen_runtime::{BoxError, json};

    #[tokio::test]
    async fn an_empty_name_is_refused() -> Result<(), BoxError> {
        let client = crate::server().client(crate::State::default()).await?;
        let result = client.call("greet", json!({ "name": "" })).await?;
        assert!(result.text.starts_with("Invalid arguments"));
        Ok(())
    }
}
