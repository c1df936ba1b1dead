//! The handlers, through the real guards.

use incidents::generated::tools::search_incidents::Args;
use mcpgen_runtime::{BoxError, Client, Updates, Valid, json};

async fn client() -> Result<Client, BoxError> {
    incidents::server().client(incidents::State::start(Updates::default()).await?).await
}

#[test]
fn valid_arguments_come_only_from_the_schema() {
    let check = |arguments| Valid::<Args>::check(arguments).map(|args| args.limit).map_err(|error| error.to_string());
    assert_eq!(check(json!({ "query": "db", "limit": "5" })), Ok(5));
    assert_eq!(check(json!({ "query": "db", "limit": null })), Ok(10));
    let refusal = check(json!({ "query": null, "limit": "999", "sevrity": "sev1" })).unwrap_err();
    assert!(["/query", "/limit", "did you mean `severity`"].iter().all(|fault| refusal.contains(fault)), "{refusal}");
}

#[tokio::test]
async fn null_clears_a_note_and_absence_keeps_it() -> Result<(), BoxError> {
    let client = client().await?;
    for (arguments, note) in [
        (json!({ "id": "INC-00042", "resolution": "Promoted the replica" }), "Promoted the replica"),
        (json!({ "id": "INC-00042" }), "Promoted the replica"),
        (json!({ "id": "INC-00042", "resolution": null }), "none recorded"),
    ] {
        assert_eq!(client.call("close_incident", arguments).await?.text, "Closed INC-00042.");
        assert!(client.prompt("postmortem", json!({ "id": "INC-00042" })).await?.to_string().contains(note));
    }
    assert!(client.call("close_incident", json!({ "id": "INC-99999" })).await?.is_error);
    Ok(())
}
