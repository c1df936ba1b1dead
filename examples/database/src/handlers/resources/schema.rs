use mcpgen_runtime::{ResourceError, Valid};

use crate::Context;
use crate::database;
use crate::generated::resources::schema::{Args, Output};

pub async fn call(cx: Context, _args: Valid<Args>) -> Result<Output, ResourceError> {
    let statements = database::texts(&cx, "SELECT sql || ';' FROM sqlite_schema ORDER BY name")?;
    Ok(statements.join("\n").into())
}
