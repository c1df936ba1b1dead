use mcpgen_runtime::{ToolError, Valid};

use crate::Context;
use crate::generated::tools::list_on_call::{Args, Output};

/// The rota moves on each day at midnight UTC.
const TEAMS: [&str; 3] = ["billing", "database", "search"];

pub async fn call(_cx: Context, _args: Valid<Args>) -> Result<Output, ToolError> {
    let day = jiff::Timestamp::now().as_second() / 86_400;
    let team = |offset: i64| TEAMS[(day + offset).rem_euclid(3) as usize];
    Ok(format!("Primary: {}\nBackup: {}", team(0), team(1)).into())
}

mcpgen_runtime::check_signature!(call);
