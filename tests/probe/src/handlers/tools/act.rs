use std::sync::Arc;
use std::time::Duration;

use mcpgen_runtime::axum::http::request::Parts;
use mcpgen_runtime::rmcp::model::{CustomNotification, ServerNotification};
use mcpgen_runtime::{Content, ToolError, Valid, json};

use crate::Context;
use crate::generated::tools::act::{Args, How, Output};

pub async fn call(cx: Context, args: Valid<Args>) -> Result<Output, ToolError> {
    let Args { how, mut text, amount } = args.into_inner();
    match how {
        How::Echo => {}
        How::Complain => return Err(ToolError::message(text)),
        How::Leak => Err(std::io::Error::other("cannot reach postgres://app:hunter2@db"))?,
        How::Panic => panic!("hunter2 is out of range"),
        How::Print => {
            println!("printed by the handler");
            std::process::Command::new("sh").args(["-c", "echo printed by a child; cat"]).status()?;
        }
        How::Sleep => {
            let _counted = cx.state.sleepers.clone();
            tokio::time::sleep(Duration::from_millis(amount)).await;
        }
        How::Block => std::thread::sleep(Duration::from_millis(amount)),
        How::Flood => text = "x".repeat(amount.try_into()?),
        How::Progress => {
            for step in 1..=amount {
                cx.progress(step as f64, Some(amount as f64), Some(&text)).await;
            }
        }
        How::Attach => {
            cx.attach(Content::link("probe://notes", &text));
            cx.attach(Content::resource("probe://notes", text.as_str()));
        }
        How::Identify => text = cx.caller().id().into(),
        How::Touch => cx.resource_changed(&text),
        How::Ask => {
            let form = json!({ "type": "object", "required": ["age"], "properties": { "age": { "type": "integer" } } });
            text = json!(cx.ask::<serde_json::Value>("age", "How old?", form)?).to_string();
        }
        How::Rmcp => {
            let request = cx.rmcp();
            let notification = CustomNotification::new("probe/said", Some(json!({ "text": text })));
            request.peer.send_notification(ServerNotification::CustomNotification(notification)).await?;
            let path = request.extensions.get::<Parts>().map(|head| head.uri.path());
            let version = request.peer.peer_info().map(|client| client.protocol_version.clone());
            text = json!([request.id, path, version, tokio::task::try_id().is_some()]).to_string();
        }
        How::Running => text = (Arc::strong_count(&cx.state.sleepers) - 1).to_string(),
    }
    Ok(Output { text })
}
