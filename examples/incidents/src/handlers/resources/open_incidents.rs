use mcpgen_runtime::{ResourceError, Valid};

use crate::Context;
use crate::generated::resources::open_incidents::{Args, Output};
use crate::store::Record;

pub async fn call(cx: Context, _args: Valid<Args>) -> Result<Output, ResourceError> {
    let open = cx.state.store.newest(usize::MAX, |record| record.open).await;
    Output::json(&open.iter().map(Record::summary).collect::<Vec<_>>())
}

mcpgen_runtime::check_signature!(call);
