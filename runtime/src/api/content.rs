//! What handlers return.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use rmcp::model::{ContentBlock, PromptMessage, Resource, ResourceContents, Role};
use serde::Serialize;

use super::error::HandlerError;

/// One block of a tool's reply or a prompt's message. Strings convert with `.into()`.
///
/// ```
/// # use mcpgen_runtime::{Content, Reply};
/// let reply: Reply = vec![Content::text("Found one."), Content::link("incidents://42", "INC-42")].into();
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Content(pub ContentBlock);

impl Content {
    /// Plain text.
    pub fn text(text: impl Into<String>) -> Self {
        Self(ContentBlock::text(text))
    }

    /// An image, such as one of type `image/png`.
    pub fn image(bytes: impl AsRef<[u8]>, mime_type: impl Into<String>) -> Self {
        Self(ContentBlock::image(STANDARD.encode(bytes), mime_type))
    }

    /// A sound, such as one of type `audio/wav`.
    pub fn audio(bytes: impl AsRef<[u8]>, mime_type: impl Into<String>) -> Self {
        Self(ContentBlock::audio(STANDARD.encode(bytes), mime_type))
    }

    /// A link that the client may follow with `resources/read`.
    pub fn link(uri: impl Into<String>, name: impl Into<String>) -> Self {
        Self(ContentBlock::resource_link(Resource::new(uri, name)))
    }

    /// A resource's contents, embedded.
    pub fn resource(uri: impl Into<String>, contents: impl Into<Contents>) -> Self {
        Self(ContentBlock::resource(contents.into().at(uri.into(), None)))
    }
}

/// The reply of a tool that has no `outputSchema`. Strings and [`Content`] convert with `.into()`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reply(pub Vec<Content>);

/// The contents of a resource. Strings and byte vectors convert with `.into()`.
///
/// ```
/// # use mcpgen_runtime::{Contents, json};
/// let page = Contents::text("# Runbook").with_mime_type("text/markdown");
/// let data = Contents::json(&json!({ "open": 3 }));
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Contents {
    /// Text, or bytes in Base64.
    data: String,
    binary: bool,
    mime_type: Option<String>,
}

impl Contents {
    /// Text.
    pub fn text(text: impl Into<String>) -> Self {
        Self { data: text.into(), binary: false, mime_type: None }
    }

    /// Binary data.
    pub fn bytes(bytes: impl AsRef<[u8]>) -> Self {
        Self::base64(STANDARD.encode(bytes))
    }

    /// `value` as JSON text.
    pub fn json(value: &impl Serialize) -> Result<Self, HandlerError> {
        Ok(Self::text(serde_json::to_string(value)?))
    }

    /// Overrides the declared `mimeType`.
    pub fn with_mime_type(self, mime_type: impl Into<String>) -> Self {
        Self { mime_type: Some(mime_type.into()), ..self }
    }

    pub(crate) fn base64(data: String) -> Self {
        Self { data, binary: true, mime_type: None }
    }

    /// The size as it is sent.
    pub(crate) fn len(&self) -> usize {
        self.data.len()
    }

    pub(crate) fn at(self, uri: String, declared_type: Option<&str>) -> ResourceContents {
        let mime_type = self.mime_type.or_else(|| declared_type.map(str::to_owned));
        match self.binary {
            true => ResourceContents::BlobResourceContents { uri, mime_type, blob: self.data, meta: None },
            false => ResourceContents::TextResourceContents { uri, mime_type, text: self.data, meta: None },
        }
    }
}

/// One message of a prompt.
///
/// ```
/// # use mcpgen_runtime::Message;
/// let messages = vec![Message::user("Triage INC-42."), Message::assistant("Which service is it about?")];
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Message(pub PromptMessage);

impl Message {
    /// A message from the person.
    pub fn user(content: impl Into<Content>) -> Self {
        Self(PromptMessage::new(Role::User, content.into().0))
    }

    /// A message from the model.
    pub fn assistant(content: impl Into<Content>) -> Self {
        Self(PromptMessage::new(Role::Assistant, content.into().0))
    }
}

macro_rules! conversions {
    ($($from:ty => $to:ty: $convert:expr;)*) => {$(
        impl From<$from> for $to {
            fn from(value: $from) -> Self {
                $convert(value)
            }
        }
    )*};
}

conversions! {
    String => Content: Content::text;
    &str => Content: Content::text;
    Vec<Content> => Reply: Reply;
    Content => Reply: |content| Reply(vec![content]);
    String => Reply: |text| Reply(vec![Content::text(text)]);
    &str => Reply: |text| Reply(vec![Content::text(text)]);
    String => Contents: Contents::text;
    &str => Contents: Contents::text;
    Vec<u8> => Contents: Contents::bytes;
}
