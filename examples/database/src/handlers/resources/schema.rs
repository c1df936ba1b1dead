use mcpgen_runtime::{ResourceError, Valid};

use crate::generated::resources::schema::{Args, Output};
use crate::{Context, database};

pub async fn call(cx: Context, _args: Valid<Args>) -> Result<Output, ResourceError> {
    let statements = database::texts(&cx, "SELECT sql || ';' FROM sqlite_schema ORDER BY name")?;
    Ok(statements.join("\n").into())
}

mcpgen_runtime::check_signature!(call);
