use mcpgen_runtime::{Content, ToolError, Valid};

use crate::Context;
use crate::generated::tools::test_audio_content::{Args, Output};
use crate::samples::SILENCE;

pub async fn call(_cx: Context, _args: Valid<Args>) -> Result<Output, ToolError> {
    Ok(Content::audio(SILENCE, "audio/wav").into())
}
