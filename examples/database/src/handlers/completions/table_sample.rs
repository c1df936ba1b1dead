use mcpgen_runtime::{HandlerError, Partial};

use crate::{Context, database};

pub async fn complete(cx: Context, typed: Partial) -> Result<Vec<String>, HandlerError> {
    let mut tables = if typed.argument == "table" { database::tables(&cx)? } else { Vec::new() };
    tables.retain(|name| name.starts_with(&typed.value));
    Ok(tables)
}

mcpgen_runtime::check_signature!(complete);
