use mcpgen_runtime::{ToolError, Valid};

use crate::Context;
use crate::generated::schemas::Severity;
use crate::generated::tools::search_incidents::{Args, Incident, Output};

pub async fn call(_cx: Context, args: Valid<Args>) -> Result<Output, ToolError> {
    let severity = args.severity.unwrap_or(Severity::Sev3);
    let incident = |number| Incident { id: format!("INC-{number:05}"), title: args.query.clone(), severity };
    Ok(Output { incidents: (0..args.limit).map(incident).collect() })
}
