//! The spec's types, and the server that joins each declaration to its handler.
//!
//! A compiler error in the list below is about the handler that its line names. A handler must be
//! `pub async fn call(cx: Context, args: Valid<Args>) -> Result<Output, ToolError>`, and what it
//! holds across an `.await` must be `Send`.

pub use mcpgen_types::{prompts, resources, schemas, tools};

const IDENTITY: &str = {{ identity }};

pub fn server() -> mcpgen_runtime::Server<crate::State> {
    mcpgen_runtime::Server::new(IDENTITY, vec![
{%- for route in routes %}
        {{ route }},
{%- endfor %}
    ])
}
