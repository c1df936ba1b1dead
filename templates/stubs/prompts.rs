use mcpgen_runtime::{PromptError, Valid};

use crate::Context;
use crate::generated::prompts::NAME::{Args, Output};

pub async fn call(_cx: Context, _args: Valid<Args>) -> Result<Output, PromptError> {
    Err(PromptError::not_implemented())
}

mcpgen_runtime::check_signature!(call);
