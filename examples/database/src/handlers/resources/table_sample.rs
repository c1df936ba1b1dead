use mcpgen_runtime::{ResourceError, Valid};

use crate::generated::resources::table_sample::{Args, Output};
use crate::{Context, database};

pub async fn call(cx: Context, args: Valid<Args>) -> Result<Output, ResourceError> {
    // A table's name cannot be a parameter, so only a name that the database itself lists goes into the SQL.
    let table =
        database::tables(&cx)?.into_iter().find(|name| *name == args.table).ok_or_else(ResourceError::not_found)?;
    let sql = format!("SELECT * FROM \"{}\"", table.replace('"', "\"\""));
    Output::json(&database::select(&cx, &sql, &[], args.rows)?)
}

mcpgen_runtime::check_signature!(call);
