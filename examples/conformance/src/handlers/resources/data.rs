use mcpgen_runtime::{ResourceError, Valid, json};

use crate::Context;
use crate::generated::resources::data::{Args, Output};

pub async fn call(_cx: Context, args: Valid<Args>) -> Result<Output, ResourceError> {
    Output::json(&json!({ "id": args.id, "templateTest": true, "data": format!("Data for ID: {}", args.id) }))
}
