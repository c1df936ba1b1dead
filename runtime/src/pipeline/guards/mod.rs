//! One file for each guard. `Pipeline::guard` puts them in order.

pub mod arguments;
pub mod confirmation;
pub mod handler;
pub mod output_schema;
pub mod output_size;
pub mod rate_limit;
pub mod request_state;
pub mod sanitize;
pub mod scopes;
pub mod timeout;
