//! The query tool on a real database file.

use database::State;
use mcpgen_runtime::{BoxError, json};

#[tokio::test]
async fn no_statement_can_write() -> Result<(), BoxError> {
    let folder = tempfile::tempdir()?;
    let (path, other) = (folder.path().join("real.db"), folder.path().join("other.db").display().to_string());
    rusqlite::Connection::open(&path)?
        .execute_batch(r#"CREATE TABLE "odd "" name" (n); INSERT INTO "odd "" name" VALUES (7)"#)?;
    let before = std::fs::read(&path)?;
    let client = database::server().client(State::open(Some(path.clone()))?).await?;
    for sql in [
        r#"DELETE FROM "odd "" name""#,
        r#"WITH x AS (SELECT 1) INSERT INTO "odd "" name" SELECT * FROM x"#,
        "SELECT 1; CREATE TABLE t (n)",
        "CREATE TEMP TABLE t (n)",
        "PRAGMA user_version = 3",
        &format!("ATTACH '{other}' AS other"),
        &format!("VACUUM INTO '{other}'"),
        "SELECT load_extension('x')",
    ] {
        let result = client.call("query", json!({ "sql": sql })).await?;
        assert!(result.is_error && result.text.starts_with("SQLite refused"), "{sql}: {}", result.text);
    }
    assert_eq!((std::fs::read(&path)?, std::fs::read_dir(folder.path())?.count()), (before, 1));
    let sample = client.read("database://tables/odd%20%22%20name/sample").await?;
    assert_eq!(sample["text"], r#"{"columns":["n"],"rows":[[7]],"truncated":false}"#);
    assert_eq!(client.read("database://tables/sqlite_schema%22--/sample").await.unwrap_err().code, -32602);
    Ok(())
}
