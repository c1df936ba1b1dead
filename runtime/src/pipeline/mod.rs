//! The one pipeline that every call passes, whichever transport brought it.
//!
//! [`Pipeline::guard`] is the list of guards. To add one, write a file in `guards` and add its line there.

pub mod audit;
mod built_in;
pub mod guards;
mod invocation;
pub mod metrics;
#[cfg(feature = "redis")]
pub mod redis_store;
mod rounds;
pub mod slots;

use std::sync::Arc;

use futures::future::BoxFuture;
use rmcp::model::ResourceContents;

use self::audit::Audit;
use self::guards::rate_limit::RateLimiter;
use self::guards::request_state::Signer;
use self::guards::{arguments, confirmation, handler, output_schema, output_size, request_state, sanitize, scopes};
use self::invocation::Invocation;
pub use self::invocation::{Round, Target};
use self::metrics::Metrics;
use self::slots::Slots;
use crate::api::context::Call;
use crate::api::error::{Failure, Outcome};
use crate::api::output::Output;
use crate::catalog::{Catalog, Entry};

/// The declarations, and the state that the guards keep from one call to the next.
pub struct Pipeline {
    pub catalog: Catalog,
    pub in_flight: Slots,
    pub rate_limiter: RateLimiter,
    pub signer: Signer,
    pub metrics: Option<Metrics>,
}

/// An output that has passed every guard, and the declaration that it came from.
pub struct Answer<'a> {
    pub entry: &'a Entry,
    pub output: Output,
}

impl Pipeline {
    /// Takes a call through the guards, and writes its line in the audit log.
    pub async fn run(&self, call: &Arc<Call>, target: Target<'_>, round: Round) -> Outcome<Answer<'_>> {
        let mut audit = Audit::begin(&call.caller, target.method(), call.request.traceparent(), self.metrics.as_ref());
        let uri = target.uri();
        let answer = self.guard(call, target, round, &mut audit).await;
        audit.end(answer).map_err(|error| match (&*error.0, uri) {
            // A client cannot tell a handler's "not found" from a URI that matches nothing.
            (Failure::NotFound, Some(uri)) => scopes::no_such_resource(uri),
            _ => error,
        })
    }

    async fn guard<'a: 'b, 'b>(
        &'a self,
        call: &Arc<Call>,
        target: Target<'_>,
        round: Round,
        audit: &mut Audit<'b>,
    ) -> Outcome<Answer<'a>> {
        let (entry, input) = scopes::find(&self.catalog, &call.caller, target)?;
        audit.name = Some(entry.declaration.name());
        let _slot = self.in_flight.take(&call.caller)?;
        self.rate_limiter.admit(&call.caller, &entry.declaration, &input, &round).await?;
        let input = arguments::validate(entry, input)?;

        let invocation = Invocation { call, entry, input };
        request_state::restore(&self.signer, &invocation, round)?;
        confirmation::require(&self.signer, &invocation).await?;
        let result = handler::run(&self.signer, &invocation, &|uri| self.read_embedded(call, uri)).await;

        let result = sanitize::apply(entry, result);
        let output = output_size::limit(entry, result)?;
        output_schema::validate(entry, &output)?;
        Ok(Answer { entry, output })
    }

    /// A resource that a prompt embeds is read as the caller, through its own guards.
    fn read_embedded<'a>(&'a self, call: &'a Arc<Call>, uri: String) -> BoxFuture<'a, Outcome<ResourceContents>> {
        Box::pin(async move {
            let answer = self.run(call, Target::Resource { uri: &uri }, Round::default()).await?;
            answer.into_resource(uri)
        })
    }
}

impl Answer<'_> {
    /// The output as the contents of the resource at `uri`.
    pub fn into_resource(self, uri: String) -> Outcome<ResourceContents> {
        let Output::Resource(contents) = self.output else { return Err("the output is not a resource's".into()) };
        Ok(contents.at(uri, self.entry.declaration.listing.mime_type.as_deref()))
    }
}
