use mcpgen_runtime::{ToolError, Valid};

use crate::Context;
use crate::generated::tools::close_incident::{Args, Output};
use crate::store::Record;

pub async fn call(cx: Context, args: Valid<Args>) -> Result<Output, ToolError> {
    let Args { id, resolution } = args.into_inner();
    let close = |record: &mut Record| {
        record.open = false;
        // An absent resolution keeps the earlier note, and null clears it.
        if let Some(note) = resolution {
            record.resolution = note;
        }
    };
    if !cx.state.store.change(&id, close).await {
        return Err(ToolError::message(format!("There is no incident {id}. Search for it first.")));
    }
    cx.resource_changed("incidents://open");
    Ok(format!("Closed {id}.").into())
}

mcpgen_runtime::check_signature!(call);
