//! The benchmark's tool, written by hand on rmcp's macros and defaults, with no guards.
//!
//! With TOOLS naming a JSON spec, it lists that spec's tools instead.

use std::sync::Arc;

use axum::serve::ListenerExt;
use rmcp::handler::server::router::tool::ToolRouter;
use rmcp::handler::server::wrapper::{Json, Parameters};
use rmcp::model::{ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool};
use rmcp::service::RequestContext;
use rmcp::transport::StreamableHttpService;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt, tool, tool_handler, tool_router};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Severity {
    Sev1,
    Sev2,
    Sev3,
}

#[derive(Deserialize, JsonSchema)]
struct Args {
    query: String,
    severity: Option<Severity>,
    limit: Option<u64>,
}

#[derive(Serialize, JsonSchema)]
struct Incident {
    id: String,
    title: String,
    severity: Severity,
}

#[derive(Serialize, JsonSchema)]
struct Output {
    incidents: Vec<Incident>,
}

#[derive(Clone)]
struct Desk {
    tool_router: ToolRouter<Self>,
}

#[tool_router]
impl Desk {
    #[tool(description = "Return made-up incidents.")]
    async fn search_incidents(&self, Parameters(args): Parameters<Args>) -> Json<Output> {
        let severity = args.severity.unwrap_or(Severity::Sev3);
        let incident = |number| Incident { id: format!("INC-{number:05}"), title: args.query.clone(), severity };
        Json(Output { incidents: (0..args.limit.unwrap_or(5)).map(incident).collect() })
    }
}

#[tool_handler(router = self.tool_router)]
impl ServerHandler for Desk {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
    }
}

#[derive(Deserialize)]
struct Listing {
    tools: Vec<Tool>,
}

impl ServerHandler for Listing {
    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.tools.clone()))
    }
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let desk = Desk { tool_router: Desk::tool_router() };
    if let Some(address) = std::env::args().nth(2) {
        let sessions = Arc::new(LocalSessionManager::default());
        let service = StreamableHttpService::new(move || Ok(desk.clone()), sessions, Default::default());
        let listener = tokio::net::TcpListener::bind(address).await?.tap_io(|stream| drop(stream.set_nodelay(true)));
        axum::serve(listener, axum::Router::new().nest_service("/mcp", service)).await?;
    } else if let Ok(spec) = std::env::var("TOOLS") {
        let listing: Listing = serde_json::from_slice(&std::fs::read(spec)?)?;
        listing.serve(rmcp::transport::stdio()).await?.waiting().await?;
    } else {
        desk.serve(rmcp::transport::stdio()).await?.waiting().await?;
    }
    Ok(())
}
