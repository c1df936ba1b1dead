use mcpgen_runtime::{ResourceError, Valid};

use crate::Context;
use crate::generated::resources::runbook::{Args, Output, Service};

/// Service, path, language and text. A page's revisions stand in order.
const PAGES: [(Service, &str, &str, &str); 4] = [
    (Service::Database, "ops/failover", "en", "# Failover\nPromote the replica."),
    (Service::Database, "ops/failover", "en", "# Failover\nFence the primary, then promote the replica."),
    (Service::Billing, "refunds", "en", "# Refunds\nPause the queue before you replay it."),
    (Service::Search, "reindex", "en", "# Reindex\nBuild the new index beside the old one."),
];

pub async fn call(_cx: Context, args: Valid<Args>) -> Result<Output, ResourceError> {
    let language = args.lang.as_deref().unwrap_or("en");
    let mut revisions = PAGES.iter().filter(|page| (page.0, page.1, page.2) == (args.service, &args.path, language));
    let page = match args.rev {
        Some(revision) => revisions.nth((revision - 1).try_into()?),
        None => revisions.next_back(),
    };
    Ok(page.ok_or_else(ResourceError::not_found)?.3.into())
}

mcpgen_runtime::check_signature!(call);
