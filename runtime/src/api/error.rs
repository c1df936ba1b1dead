//! How a call can fail, and who gets to read why.

use std::fmt;
use std::time::Duration;

use rmcp::ErrorData;
use rmcp::model::InputRequiredResult;

use crate::schema::Faults;

/// Any error, as `State::start` returns it.
pub type BoxError = Box<dyn std::error::Error + Send + Sync>;

/// A handler's error.
///
/// [`HandlerError::message`] is for the model to read. Any error that arrives through `?` is
/// internal: the client gets a reference id, and the detail goes to the log.
///
/// ```
/// # use mcpgen_runtime::ToolError;
/// fn read_note(name: &str) -> Result<String, ToolError> {
///     if name != "today" {
///         return Err(ToolError::message("There is no such note. Try `today`."));
///     }
///     Ok(std::fs::read_to_string("today.txt")?)
/// }
/// ```
#[derive(Debug)]
pub struct HandlerError(pub(crate) Box<Failure>);

/// The error of a tool's handler.
pub type ToolError = HandlerError;
/// The error of a resource's handler.
pub type ResourceError = HandlerError;
/// The error of a prompt's handler.
pub type PromptError = HandlerError;

pub(crate) type Outcome<T> = Result<T, HandlerError>;

#[derive(Debug)]
pub(crate) enum Failure {
    Message(String),
    NotFound,
    /// Holds a sentence that says why, or nothing.
    NotImplemented(&'static str),
    Internal(BoxError),
    /// An internal error whose detail has been logged under this reference.
    Masked(String),
    InvalidArguments(Faults),
    RateLimited {
        /// The limit as the spec writes it.
        rate: String,
        retry_after: Duration,
    },
    Busy,
    TimedOut(Duration),
    Cancelled,
    TooLarge {
        limit: u64,
    },
    Declined,
    /// This is not a fault. The client must send the call again with answers.
    InputRequired(InputRequiredResult),
    Protocol(ErrorData),
}

impl HandlerError {
    /// An error that the model reads and may be able to fix, such as "no such incident".
    pub fn message(text: impl Into<String>) -> Self {
        Failure::Message(text.into()).into()
    }

    /// The resource does not exist.
    pub fn not_found() -> Self {
        Failure::NotFound.into()
    }

    /// The handler has not been written yet.
    pub fn not_implemented() -> Self {
        Failure::NotImplemented("").into()
    }

    pub(crate) fn invalid_params(text: impl Into<String>) -> Self {
        Failure::Protocol(ErrorData::invalid_params(text.into(), None)).into()
    }

    /// One word for logs and metrics.
    pub(crate) fn label(&self) -> &'static str {
        match *self.0 {
            Failure::Message(_) => "error",
            Failure::NotFound => "not_found",
            Failure::NotImplemented(_) => "not_implemented",
            Failure::Internal(_) | Failure::Masked(_) => "internal",
            Failure::InvalidArguments(_) => "invalid",
            Failure::RateLimited { .. } => "rate_limited",
            Failure::Busy => "busy",
            Failure::TimedOut(_) => "timeout",
            Failure::Cancelled => "cancelled",
            Failure::TooLarge { .. } => "too_large",
            Failure::Declined => "declined",
            Failure::InputRequired(_) => "input_required",
            Failure::Protocol(_) => "refused",
        }
    }
}

impl From<Failure> for HandlerError {
    fn from(failure: Failure) -> Self {
        Self(Box::new(failure))
    }
}

impl<E: Into<BoxError>> From<E> for HandlerError {
    fn from(error: E) -> Self {
        Failure::Internal(error.into()).into()
    }
}

/// What the client may read.
impl fmt::Display for HandlerError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &*self.0 {
            Failure::Message(text) => out.write_str(text),
            Failure::NotFound => out.write_str("Not found."),
            Failure::NotImplemented(reason) => {
                out.write_str(format!("This handler is not implemented yet. {reason}").trim_end())
            }
            Failure::Internal(_) => out.write_str("Internal error."),
            Failure::Masked(reference) => write!(out, "Internal error. Reference: {reference}"),
            Failure::InvalidArguments(faults) => write!(out, "Invalid arguments:{faults}"),
            Failure::RateLimited { rate, retry_after } => {
                let seconds = retry_after.as_secs_f64().ceil().max(1.0);
                write!(out, "Rate limit of {rate} reached. Retry in {seconds} seconds.")
            }
            Failure::Busy => out.write_str("The server is busy with too many calls. Retry in 1 second."),
            Failure::TimedOut(limit) => write!(out, "The call timed out after {limit:?} and was stopped."),
            Failure::Cancelled => out.write_str("The call was cancelled."),
            Failure::TooLarge { limit } => {
                write!(out, "The result is too large: the limit is {limit} bytes. Ask for less.")
            }
            Failure::Declined => out.write_str("The person did not confirm this call, so nothing was done."),
            Failure::InputRequired(_) => out.write_str("The call needs input from the client."),
            Failure::Protocol(error) => out.write_str(&error.message),
        }
    }
}

/// An error with all of its causes, for the log.
pub(crate) fn with_causes(error: &(dyn std::error::Error + 'static)) -> String {
    let chain: Vec<_> = std::iter::successors(Some(error), |error| error.source()).map(ToString::to_string).collect();
    chain.join(": ")
}
