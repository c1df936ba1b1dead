use std::sync::atomic::Ordering;

use mcpgen_runtime::{ResourceError, Valid};

use crate::Context;
use crate::generated::resources::greeted::{Args, Output};

pub async fn call(cx: Context, _args: Valid<Args>) -> Result<Output, ResourceError> {
    let count = cx.state.greetings.load(Ordering::Relaxed);
    Ok(count.to_string().into())
}

mcpgen_runtime::check_signature!(call);
