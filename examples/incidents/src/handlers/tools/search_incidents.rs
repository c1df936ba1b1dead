use mcpgen_runtime::{ToolError, Valid};

use crate::Context;
use crate::generated::tools::search_incidents::{Args, Output};
use crate::store::Record;

pub async fn call(cx: Context, args: Valid<Args>) -> Result<Output, ToolError> {
    let since: Option<jiff::Timestamp> = args
        .since
        .as_deref()
        .map(str::parse)
        .transpose()
        .map_err(|_| ToolError::message("`since` is out of range."))?;
    let query = args.query.to_lowercase();
    let wanted = |record: &Record| {
        query.split_whitespace().all(|word| record.title.to_lowercase().contains(word))
            && args.severity.is_none_or(|severity| record.severity == severity)
            && since.is_none_or(|since| record.opened >= since)
            && args.tags.iter().flatten().all(|tag| record.tags.contains(tag))
    };
    let found = cx.state.store.newest(args.limit.try_into()?, wanted).await;
    Ok(Output { incidents: found.iter().map(Record::summary).collect() })
}

mcpgen_runtime::check_signature!(call);
