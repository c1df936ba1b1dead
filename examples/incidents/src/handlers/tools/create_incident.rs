use mcpgen_runtime::{ToolError, Valid};

use crate::Context;
use crate::generated::tools::create_incident::{Args, Output};

pub async fn call(cx: Context, args: Valid<Args>) -> Result<Output, ToolError> {
    let incident = cx.state.store.add(&args.title, args.severity).await;
    cx.resource_changed("incidents://open");
    incident.ok_or_else(|| ToolError::message("The desk has no ids left."))
}

mcpgen_runtime::check_signature!(call);
