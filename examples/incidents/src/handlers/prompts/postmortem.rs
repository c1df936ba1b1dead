use mcpgen_runtime::{Message, PromptError, Valid};

use crate::Context;
use crate::generated::prompts::postmortem::{Args, Output};

pub async fn call(cx: Context, args: Valid<Args>) -> Result<Output, PromptError> {
    let found = cx.state.store.newest(1, |record| record.id() == args.id).await;
    let record = found.first().ok_or_else(|| PromptError::message("There is no such incident."))?;
    let resolution = record.resolution.as_deref().unwrap_or("none recorded");
    let facts = format!(
        "{}: {} ({}), opened {}. Resolution: {resolution}",
        record.id(),
        record.title,
        record.severity,
        record.opened
    );
    Ok(vec![Message::user(facts), Message::user("Draft a blameless postmortem: impact, timeline, cause, follow-up.")])
}

mcpgen_runtime::check_signature!(call);
